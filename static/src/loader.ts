import { ChatElement } from "./chat/element";

// A page with two sidebars may name this script twice, under different URLs.
if (!customElements.get("ag-ui-chat")) customElements.define("ag-ui-chat", ChatElement);

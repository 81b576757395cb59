/** The list of past chats. */
import { html, nothing } from "lit/html.js";
import { messageOf } from "../client";
import type { ThreadList } from "../protocol";
import { localeOf, type View } from "./context";
import { iconButton } from "./icons";

type Row = ThreadList["threads"][number];

export class Threads {
  list?: ThreadList;
  error = "";
  #editing?: { id: string; action: "rename" | "delete" };

  constructor(
    private readonly view: View,
    private readonly onPick: (id: string) => void,
  ) {}

  /** Makes a change, if one is given, and then reads the list. */
  async refresh(change?: object): Promise<void> {
    const { client, redraw } = this.view;
    this.#editing = undefined;
    this.error = "";
    try {
      if (change) await client.threads(change);
      this.list = await client.threads<ThreadList>({ action: "list" });
    } catch (error) {
      this.error = messageOf(error);
    }
    redraw();
  }

  draw() {
    const rows = this.list?.threads.map((row) => html`<li part="thread">${this.#row(row)}</li>`);
    return html`<div class="threads" part="threads">
      ${this.error ? html`<p class="notice error" role="alert">${this.error}</p>` : nothing}
      ${rows?.length === 0 ? html`<p class="muted">${this.view.t("No chats yet.")}</p>` : html`<ul>${rows}</ul>`}
    </div>`;
  }

  #row({ id, title, updated }: Row) {
    const { t, conversation, chat } = this.view;
    const action = this.#editing?.id === id && this.#editing.action;
    const cancel = html`<button type="button" @click=${() => this.#edit()}>${t("Cancel")}</button>`;
    if (action === "rename") {
      const save = (event: SubmitEvent) => {
        event.preventDefault();
        this.refresh({ action, id, title: new FormData(event.target as HTMLFormElement).get("title") });
      };
      return html`<form @submit=${save}><input class="first" name="title" required maxlength="200" aria-label=${t("Title")} value=${title}><button class="primary">${t("Save")}</button>${cancel}</form>`;
    }
    if (action === "delete") {
      const remove = () => {
        if (conversation.thread === id) conversation.switchTo();
        this.refresh({ action, id });
      };
      return html`<span>${t("Delete “{title}”?", { title })}</span><button class="first danger" @click=${remove}>${t("Delete")}</button>${cancel}`;
    }
    const when = new Date(updated).toLocaleString(localeOf(chat), {
      dateStyle: "medium",
      timeStyle: "short",
    });
    return html`<button class="pick" aria-current=${conversation.thread === id} @click=${() => this.onPick(id)}><span dir="auto">${title || t("Untitled")}</span><small>${when}</small></button>
      ${iconButton("rename", t("Rename"), "rename", () => this.#edit({ id, action: "rename" }))}
      ${iconButton("trash", t("Delete"), "delete", () => this.#edit({ id, action: "delete" }))}`;
  }

  #edit(editing?: { id: string; action: "rename" | "delete" }): void {
    const { root, redraw } = this.view;
    this.#editing = editing;
    redraw();
    requestAnimationFrame(() => root.querySelector<HTMLElement>(editing ? ".first" : ".pick")?.focus());
  }
}

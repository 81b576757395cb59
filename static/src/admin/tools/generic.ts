import type { Arguments, PageTool } from "../../chat/api";
import { scalar } from "../choices";
import { click, clickCard, planClick } from "../clicking";
import { CONTROLS, type Control, clip, linesOf } from "../dom";
import { buttonsOf, findElement, findElements } from "../elements";
import { allFields, toField } from "../fields";
import { fill, fillCard } from "../filling";
import type { Page } from "../page";
import { contentOf, heading } from "../state";
import { interpret } from "../values";
import { type View, viewOf } from "../view";
import { ANY, defineTool, TEXT } from "./define";

const MOST_MATCHES = 20;
const MOST_CHARACTERS = 6000;

export function genericTools(page: Page): PageTool[] {
  const clicking = (find: (view: View, args: Arguments) => HTMLElement) => (args: Arguments) => {
    const view = viewOf(page);
    const planned = planClick(page, view, find(view, args));
    return { card: () => clickCard(page, planned), run: click.bind(null, page, planned) };
  };
  const reading = (read: (view: View, args: Arguments) => unknown) => (args: Arguments) => ({
    run: () => read(viewOf(page), args),
  });

  return [
    defineTool({
      name: "get_page_snapshot",
      description: "Page text",
      summary: "Read the page",
      prepare: reading((view) => ({ ...heading(page, view), text: contentOf(view, MOST_CHARACTERS) })),
    }),
    defineTool({
      name: "get_visible_buttons",
      description: "List handles",
      summary: "Find the buttons",
      prepare: reading((view) => buttonsOf(view).map(({ handle, label }) => ({ handle, label }))),
    }),
    defineTool({
      name: "click_button",
      description: "Click a handle",
      takes: { handle: TEXT },
      summary: "Press a button",
      asks: "Press this button?",
      prepare: clicking((view, { handle }) => {
        const button = buttonsOf(view).find((candidate) => candidate.handle === handle);
        if (!button) throw new Error("No button here has that handle. Call get_visible_buttons.");
        return button.element;
      }),
    }),
    defineTool({
      name: "read_dom_element",
      description: "Read by CSS or label",
      takes: { selector_or_label: TEXT },
      summary: "Read {selector_or_label}",
      prepare: reading((view, { selector_or_label }) => {
        const found = findElements(view, scalar(selector_or_label));
        const shown = found.slice(0, MOST_MATCHES);
        return {
          count: found.length,
          matches: shown.map((element) => ({
            text: clip(linesOf(element), MOST_CHARACTERS / shown.length),
            href: element.getAttribute("href") ?? undefined,
          })),
        };
      }),
    }),
    defineTool({
      name: "fill_dom_element",
      description: "Last resort",
      takes: { selector_or_label: TEXT, value: ANY },
      summary: "Set {selector_or_label}",
      asks: "Set {selector_or_label}?",
      async prepare({ selector_or_label, value }) {
        const view = viewOf(page);
        const control = view.original(findElement(view, scalar(selector_or_label), CONTROLS)) as Control;
        const field =
          allFields(page, control.form ?? document).find(({ controls }) => controls.includes(control)) ??
          toField(page, control.name || control.id || control.localName, [control]);
        const plan = { steps: [{ field, wanted: await interpret(page, field, value) }], newRows: [] };
        return { card: () => fillCard(page, plan), run: ({ signal }) => fill(page, plan, signal) };
      },
    }),
    defineTool({
      name: "click_dom_element",
      description: "Last resort",
      takes: { selector_or_label: TEXT },
      summary: "Press {selector_or_label}",
      asks: "Press {selector_or_label}?",
      prepare: clicking((view, { selector_or_label }) => findElement(view, scalar(selector_or_label))),
    }),
  ];
}

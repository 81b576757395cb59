import { pick } from "./choices";
import { all, captionOf, one } from "./dom";
import { mainForm } from "./page";

export interface Inline {
  /** Its prefix. */
  value: string;
  /** Its heading. */
  text: string;
  group: HTMLElement;
}

export const inlines = (): Inline[] =>
  all(mainForm(), "[data-inline-type]").map((group) => ({
    value: group.id.replace(/-group$/, ""),
    text: captionOf(one(group, "h2")),
    group,
  }));

/** One of the numbers in a formset's management form. */
export const formCount = (prefix: string, which: "TOTAL" | "INITIAL" | "MAX_NUM") =>
  Number(one<HTMLInputElement>(mainForm(), `[name="${prefix}-${which}_FORMS"]`)?.value || Number.NaN);

// Unfold nests inlines; an inline's own link comes after those of its rows.
const addLink = ({ group }: Inline) => all(group, ".add-row a,a.add-row").at(-1);

/** The inline with that prefix or heading, if it has room for `rows` more. */
export function inlineWithRoom(name: string, rows: number): Inline {
  const inline = pick(inlines(), name, "inline");
  if (!addLink(inline) || formCount(inline.value, "TOTAL") + rows > formCount(inline.value, "MAX_NUM")) {
    throw new Error(`No more rows can be added to ${inline.value}.`);
  }
  return inline;
}

/** Adds a row through the admin's own link, which also starts its widgets. Gives the row's prefix. */
export function addRow(inline: Inline): string {
  const index = formCount(inline.value, "TOTAL");
  addLink(inline)?.click();
  if (formCount(inline.value, "TOTAL") !== index + 1)
    throw new Error(`The page did not add a row to ${inline.value}.`);
  return `${inline.value}-${index}`;
}

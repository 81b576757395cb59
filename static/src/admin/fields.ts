/** Finds a form's fields, whatever their widgets, and reads them. */

import { type Choice, matching, pick } from "./choices";
import { all, CONTROLS, type Control, captionOf, one, textOf } from "./dom";
import type { Page } from "./page";

/** `picker` is `filter_horizontal` or `filter_vertical`; `choice` is a select, radios or checkboxes. */
export type FieldKind =
  | "text"
  | "number"
  | "date"
  | "time"
  | "datetime"
  | "checkbox"
  | "choice"
  | "autocomplete"
  | "picker"
  | "file";

export interface Field extends Choice {
  /** Its name in the form, as `value`, and its label, as `text`, so that either can pick it. */
  value: string;
  kind: FieldKind;
  controls: [Control, ...Control[]];
  /** What to show and highlight. */
  box: HTMLElement;
  multiple: boolean;
  required: boolean;
  secret: boolean;
}

/** The globals of the admin's `SelectBox.js` and `SelectFilter2.js`. */
declare global {
  const SelectBox: {
    cache: Record<string, Choice[] | undefined>;
    move(from: string, to: string): void;
    filter(id: string, text: string): void;
  };
  const SelectFilter: { refresh_icons(id: string): void };
}

export const TEMPLATE_ROW = "-__prefix__-";
export const ROW_INDEX = /-(\d+|__prefix__)-(?=[^-]+$)/;
const NOT_FIELDS =
  "[name=_selected_action],#action-toggle,.actions [name$=action],.selector-available *,:not([name])";

/** Every field under `root`, with the secret ones and those of each inline's template row. */
export function allFields(page: Page, root: ParentNode | undefined, selector = CONTROLS): Field[] {
  const groups = new Map<string, Field["controls"]>();
  for (const control of all<Control>(root, selector)) {
    if (!control.matches(CONTROLS) || control.matches(NOT_FIELDS)) continue;
    const isHalf = control.matches(".vDateField,.vTimeField,.datetime *");
    const stem = control.name.replace(/_[01]$/, "");
    const name =
      isHalf && all(root, `[name="${stem}_0"],[name="${stem}_1"]`).length > 1 ? stem : control.name;
    groups.set(name, [...(groups.get(name) ?? []), control] as Field["controls"]);
  }
  return [...groups].map(([name, controls]) => toField(page, name, controls));
}

export const isUsable = (field: Field) => !field.secret && !field.value.includes(TEMPLATE_ROW);

export function findField(fields: Field[], name: string): Field {
  const named = fields.find((field) => field.value === name);
  if (named?.secret) throw new Error(`${name} is secret. Ask the person to fill it in.`);
  const usable = fields.filter(isUsable);
  // A label is accepted too, but an error lists only names.
  const found = named && isUsable(named) ? [named] : matching(usable, name);
  return pick(
    usable.map((field) => ({ ...field, text: field.value })),
    name,
    "editable field",
    found,
  );
}

export function toField(page: Page, name: string, controls: Field["controls"]): Field {
  const [control] = controls;
  const column = CSS.escape(name.replace(/^.*-/, ""));
  const box = control.closest<HTMLElement>(`.field-${column}`);
  const label = box?.matches("td,th")
    ? one(box.closest("table"), `.column-${column}`)
    : (one(box?.closest("fieldset:not(.module)") ?? box, "legend,label") ??
      (controls[1] ? undefined : control.labels?.[0]));
  const caption =
    column === "DELETE"
      ? page.t("Delete")
      : captionOf(one(label, ".text") ?? label) || control.ariaLabel || name;
  const kind = kindOf(controls);
  return {
    value: name,
    text: [rowTitle(page, control), caption].filter(Boolean).join(": "),
    kind,
    controls,
    box: box ?? control.closest("label")?.parentElement ?? control.parentElement ?? control,
    multiple: control.matches("[multiple]") || (kind === "choice" && control.type === "checkbox"),
    required: !!label?.matches(".required") || textOf(label).endsWith("*") || control.required,
    secret: page.secrets.hidesControl(control),
  };
}

function rowTitle(page: Page, control: Control): string {
  const index = Number(ROW_INDEX.exec(control.name)?.[1]);
  if (Number.isNaN(index)) return "";
  const link = one(control.closest("#result_list tr"), "a[href*='/change/']");
  if (link && !page.secrets.hidesControl(link)) return textOf(link);
  return `${captionOf(one(control.closest("[data-inline-type]"), "h2")) || "#"} ${index + 1}`;
}

function kindOf([control, second]: Field["controls"]): FieldKind {
  const tests: [FieldKind, string][] = [
    ["autocomplete", "[data-ajax--url]"],
    ["picker", ".selector-chosen select"],
    ["choice", "select,[type=radio],[type=checkbox][value]:not([value=on])"],
    ["checkbox", "[type=checkbox]"],
    ["datetime", second ? "*" : "[type=datetime-local]"],
    ["date", ".vDateField,[type=date]"],
    ["time", ".vTimeField,[type=time]"],
    ["number", "[type=number]"],
    ["file", "[type=file]"],
  ];
  return tests.find(([, selector]) => control.matches(selector))?.[0] ?? "text";
}

/** The id of a picker's original select; its two boxes add `_from` and `_to`. */
export const pickerId = (field: Field) => field.controls[0].id.replace(/_to$/, "");

const optionsOf = ({ controls }: Field) =>
  (controls[0].matches("select") ? all(controls[0], "option") : controls) as (HTMLOptionElement &
    HTMLInputElement)[];

const toChoice = (option: HTMLOptionElement & HTMLInputElement): Choice => ({
  value: option.value,
  text: option.text ?? (textOf(option.labels?.[0]).replace(/^\[.\] ?/, "") || option.value),
});

/** A picker's boxes show only what passes their filters; its cache has everything. */
const boxOf = (field: Field, side: "from" | "to") => SelectBox.cache[`${pickerId(field)}_${side}`] ?? [];

export function choicesOf(field: Field): Choice[] {
  if (field.kind === "picker") return [...boxOf(field, "to"), ...boxOf(field, "from")];
  return field.kind === "choice"
    ? optionsOf(field)
        .filter((option) => !option.disabled)
        .map(toChoice)
    : [];
}

/** What a field holds now or, with `initial`, held when the page arrived. Empty is an empty list. */
export function read(field: Field, initial = false): Choice[] {
  const inputs = field.controls as HTMLInputElement[];
  const isTicked = (input: HTMLInputElement) => (initial ? input.defaultChecked : input.checked);
  if (field.kind === "picker") return boxOf(field, "to");
  if (field.kind === "checkbox") return inputs.filter(isTicked).map(() => ({ value: "on", text: "" }));
  if (field.kind === "choice" || field.kind === "autocomplete") {
    const options = optionsOf(field);
    const chosen = options.filter(
      (option) => (initial ? option.defaultSelected : option.selected) ?? isTicked(option),
    );
    // With nothing marked, a single select starts on its first option.
    const fallback =
      initial && field.kind === "choice" && field.controls[0].type === "select-one"
        ? options.slice(0, 1)
        : [];
    return (chosen.length ? chosen : fallback).filter((option) => option.value).map(toChoice);
  }
  const text = inputs
    .map((input) => (initial ? input.defaultValue : input.value))
    .join(" ")
    .replace(/\r\n/g, "\n")
    .trim();
  return text ? [{ value: text, text }] : [];
}

/** Equal exactly when two readings would be saved alike. */
export const fingerprint = (reading: Choice[]) => JSON.stringify(reading.map(({ value }) => value).sort());

/** A reading as the model gets it. */
export function forModel(page: Page, field: Field, reading = read(field)): unknown {
  if (field.kind === "checkbox") return reading.length > 0;
  const texts = reading.map(({ text }) => page.secrets.redactJson(text));
  return field.multiple ? texts : (texts[0] ?? "");
}

/** A reading as a card shows it. */
export function forPerson(page: Page, field: Field, reading: Choice[]): string {
  if (field.secret) return "••••••";
  if (field.kind === "checkbox") return reading.length ? page.t("Yes") : page.t("No");
  return page.secrets.redactJson(reading.map(({ text }) => text).join(", "));
}

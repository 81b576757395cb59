/** What the model is told about the page. Whatever is empty is left out, to keep it short. */

import { actionChoices, columnsOf, pagingOf, rowsOf, selectsEveryPage } from "./changelist";
import { formFields } from "./changes";
import type { Choice } from "./choices";
import { all, captionOf, clip, controlOfError, linesOf, one, textOf } from "./dom";
import { choicesOf, type Field, forModel, ROW_INDEX, TEMPLATE_ROW } from "./fields";
import { filtersOf } from "./filters";
import { formCount, inlines } from "./inlines";
import { mainForm, type Page, pageKind } from "./page";
import { type View, viewOf } from "./view";

const CHOICES_SHOWN = 15;
const ROWS_ON_ARRIVAL = 10;
const ROW_CHARACTERS = 9000;
const ERRORS = ".errorlist,div.errornote,.errors div[class*=text-red]";
// Unfold gives its messages no class of their own.
const MESSAGES = ".messagelist li,#page > #main > div > div:not(#content) > ul > li";

export const HIDDEN_PAGE = "This page is hidden from you.";

function compact(object: object): Record<string, unknown> {
  const isEmpty = (value: unknown) =>
    value === undefined || (typeof value === "object" && !Object.keys(value ?? {}).length);
  return Object.fromEntries(Object.entries(object).filter(([, value]) => !isEmpty(value)));
}

function someOf(choices: Choice[]): string[] {
  const more = choices.length - CHOICES_SHOWN;
  return [
    ...choices.slice(0, CHOICES_SHOWN).map(({ text }) => text),
    ...(more > 0 ? [`… ${more} more`] : []),
  ];
}

export const currentUrl = (page: Page) => page.secrets.redactUrl(location.pathname + location.search);

function errorsByField(page: Page, fields: Field[]): Record<string, string> {
  const errors: Record<string, string> = {};
  for (const list of all(one(document, "#content"), ERRORS)) {
    const control = controlOfError(list);
    const field = fields.find(({ controls }) => control && controls.includes(control));
    const isSecret = page.secrets.hidesControl(control ?? list);
    const name = (!isSecret && field?.value) || "__all__";
    const message = isSecret
      ? "A secret field is not valid; the person must correct it."
      : page.secrets.redactJson(textOf(list));
    errors[name] = `${errors[name] ?? ""} ${message}`.trim();
  }
  return errors;
}

export function formState(page: Page, view = viewOf(page)) {
  const everyField = formFields(page);
  const fields: Record<string, unknown> = {};
  const rows: Record<string, unknown> = {};
  for (const field of everyField.filter(({ secret }) => !secret)) {
    const pattern = field.value.replace(ROW_INDEX, "-N-");
    const inRow = pattern !== field.value;
    const label = inRow ? field.text.replace(/.*: /, "") : field.text;
    const current = forModel(page, field);
    const value = typeof current === "string" ? clip(current, 2000) : current;
    fields[pattern] ??= {
      ...compact({
        label: pattern.endsWith(label.toLowerCase().replaceAll(" ", "_")) ? undefined : label,
        type: field.multiple ? "list" : field.kind,
        required: field.required || undefined,
        disabled: field.controls[0].disabled || undefined,
        choices: someOf(choicesOf(field).filter((choice) => choice.value)),
      }),
      value: inRow ? undefined : value,
    };
    if (inRow && !field.value.includes(TEMPLATE_ROW)) rows[field.value] = value;
  }
  const readonly = all(
    mainForm(view.root),
    ".readonly,.inline-related td[class*=field-]:not(:has([name],.readonly))",
  ).map((value) => {
    const box = value.closest("td,.fieldBox,.field-line,.form-row");
    const label = box?.matches("td")
      ? /field-(?!tabular)(\S+)/.exec(box.className)?.[1]
      : captionOf(one(box, "label,legend"));
    const row = view.original(value).closest("[data-inline-type] :is(.form-group,.has_original)");
    const prefix = one<HTMLInputElement>(row, "[name]")?.name.replace(/[^-]+$/, "") ?? "";
    return `${prefix}${label}: ${clip(textOf(value), 500)}`;
  });
  return compact({
    errors: errorsByField(page, everyField),
    fields,
    inline_rows: Object.fromEntries(inlines().map(({ value }) => [value, formCount(value, "TOTAL")])),
    rows,
    readonly,
  });
}

export function changelistState(
  page: Page,
  offset = 0,
  most = Number.POSITIVE_INFINITY,
  view = viewOf(page),
) {
  const columns = columnsOf(view);
  const rows = rowsOf(view);
  const editable = rows[0]?.prefix;
  let room = ROW_CHARACTERS;
  const shown = rows
    .slice(offset, offset + most)
    .map(({ id, cells, prefix }) => [id, ...cells, ...(editable ? [prefix] : [])])
    .filter((row) => {
      room -= JSON.stringify(row).length;
      return room > 0;
    });
  const next = offset + shown.length;
  const fields = editable ? formFields(page) : [];
  return compact({
    errors: errorsByField(page, fields),
    ...pagingOf(view, rows.length),
    search: one(view.root, "#searchbar")?.getAttribute("value") ?? undefined,
    sorted: columns.flatMap(({ value, sorted }) =>
      sorted ? (sorted === "descending" ? `-${value}` : value) : [],
    ),
    filters: Object.fromEntries(
      filtersOf(page, view).map(({ value, choices, current }) => [
        value,
        compact({ current, choices: someOf(choices) }),
      ]),
    ),
    actions: Object.fromEntries(actionChoices().map(({ value, text }) => [value, text])),
    editable: fields
      .filter(({ value, secret }) => !secret && value.startsWith(`${editable}-`))
      .map(({ value }) => value.replace(ROW_INDEX, "-N-")),
    selected: selectsEveryPage()
      ? "all pages"
      : rows.filter(({ checkbox }) => checkbox?.checked).map(({ id }) => id),
    columns: ["row_id", ...columns.map(({ value }) => value), ...(editable ? ["field_prefix"] : [])],
    rows: shown,
    more:
      next < rows.length
        ? `${rows.length - next} more on this page: get_changelist_state with offset ${next}`
        : undefined,
  });
}

export function heading(page: Page, view: View) {
  return compact({
    url: currentUrl(page),
    title: document.title,

    messages: all(view.root, MESSAGES).map(textOf),
  });
}

export const contentOf = (view: View, length: number) =>
  clip(linesOf(one(view.root, "#content") ?? view.root, true), length);

/** A page that the model has just come to, with enough of it to act on without another call. */
export function arrivalState(page: Page): Record<string, unknown> {
  if (page.hidden) return { note: HIDDEN_PAGE };
  const view = viewOf(page);
  const states = {
    form: () => formState(page, view),
    list: () => changelistState(page, 0, ROWS_ON_ARRIVAL, view),
    question: () => ({
      question: contentOf(view, 1500),
      ...formState(page, view),
      next: "submit_form confirms",
    }),
    other: () => ({ text: contentOf(view, 1000) }),
  };
  return { ...heading(page, view), ...states[pageKind()]() };
}

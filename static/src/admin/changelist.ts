/** Reads a changelist's table, paging and actions. */

import { all, clip, one, queryOf, textOf } from "./dom";
import { mainForm, type Page } from "./page";
import { unquoteKey } from "./urls";
import { type View, viewOf } from "./view";

export interface Row {
  id: string;
  cells: string[];
  /** The prefix of its `list_editable` fields. */
  prefix?: string;
  checkbox?: HTMLInputElement;
}

export interface Column {
  /** Its name in `list_display`. */
  value: string;
  text: string;
  /** Its number in the `o` parameter, if it sorts. */
  order?: string;
  sorted?: "ascending" | "descending";
}

export const actionSelect = () => one<HTMLSelectElement>(mainForm(), ".actions select[name$=action]");

export const actionChoices = () => [...(actionSelect()?.options ?? [])].filter(({ value }) => value);

export function columnsOf({ root }: View): Column[] {
  return all(root, "#result_list > thead th[class*=column-]").map((heading) => {
    const link = one(heading, ".text a");
    return {
      value: /column-([^\s"]+)/.exec(heading.className)?.[1] ?? "",
      text: textOf(one(heading, ".text")),
      order: link && /\d+/.exec(queryOf(link).get("o") ?? "")?.[0],
      sorted: (["ascending", "descending"] as const).find((direction) => one(heading, `.${direction}`)),
    };
  });
}

export function rowsOf(view: View): Row[] {
  const columns = columnsOf(view);
  return all(view.root, "#result_list > tbody > tr:has(> [class*=field-])").map((row) => {
    const box = one(row, ".action-select");
    const checkbox = box && (view.original(box) as HTMLInputElement);
    const link = one(row, "a[href*='/change/']")?.getAttribute("href") ?? "";
    return {
      id: checkbox?.value ?? unquoteKey(/([^/]*)\/change\//.exec(link)?.[1] ?? ""),
      cells: columns.map(({ value }) => clip(textOf(one(row, `.field-${CSS.escape(value)}`)), 100)),
      prefix: /^form-\d+/.exec(one(row, "[name^=form-]")?.getAttribute("name") ?? "")?.[0],
      checkbox,
    };
  });
}

/** `count` is unknown under a paginator that does not count. */
export function pagingOf({ root }: View, rowsHere: number): { count?: number; page: number; pages: number } {
  const page = Number(queryOf(undefined).get("p") ?? 1);
  const links = all(root, "a[href^='?']").filter((link) => !link.closest("table") && queryOf(link).has("p"));
  const pages = Math.max(page, ...links.map((link) => Number(queryOf(link).get("p"))));
  const holder = links[0]?.closest(".paginator") ?? links[0]?.parentElement?.parentElement;
  if (!holder) return { count: rowsHere, page, pages };
  const texts = [holder, ...holder.children]
    .flatMap((part) => [...part.childNodes])
    .filter((node) => node instanceof Text);
  const count = texts.map(({ data }) => /\d[\d,.\s]*(?=\s\p{L})/u.exec(data)?.[0]).find(Boolean);
  return { count: count ? Number(count.replace(/\D/g, "")) : undefined, page, pages };
}

/** What an action would run on: the ticked rows, or every page's after "Select all". */
export function selectedRows(page: Page): { rows: Row[]; count?: number } {
  const view = viewOf(page);
  const here = rowsOf(view);
  const rows = here.filter(({ checkbox }) => checkbox?.checked);
  return { rows, count: selectsEveryPage() ? pagingOf(view, here.length).count : rows.length };
}

export const selectsEveryPage = () =>
  /^(1|true)$/i.test(one<HTMLInputElement>(mainForm(), "[name=select_across]")?.value ?? "");

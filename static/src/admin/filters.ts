/** A changelist's filters: lists of links, and the form fields that Unfold and others use. */

import { booleanOf, type Choice, matching, normalise, pick, scalar } from "./choices";
import { all, one, queryOf, textOf } from "./dom";
import { allFields, choicesOf, type Field, forPerson, isUsable, read } from "./fields";
import type { Page } from "./page";
import { FILTER_LINKS } from "./secrets";
import { listUrl } from "./urls";
import { interpret } from "./values";
import type { View } from "./view";

export interface Filter {
  /** The field that it filters on. */
  value: string;
  /** Its title. */
  text: string;
  choices: (Choice & { url?: string })[];
  current?: string;
  field?: Field;
}

const LOOKUP = /(__(id|pk))?__(exact|isnull|isempty|in|gte?|lte?)$/;
const FACET_COUNT = / \((\d+|-)\)$/;

export function filtersOf(page: Page, view: View): Filter[] {
  const lists = all(view.root, `:is(${FILTER_LINKS}):not(.paginator,.toplinks,table *)`);
  const fields = allFields(
    page,
    document,
    "#changelist-filter [name],#changelist form[method=get]:not([role=search],#changelist-search) [name]",
  );
  return [
    ...lists.flatMap((list) => linkFilter(view, list) ?? []),
    ...fields.filter(isUsable).map((field) => ({
      value: field.value.replace(LOOKUP, ""),
      text: field.text.replace(/^By /, ""),
      choices: choicesOf(field),
      current: forPerson(page, field, read(field)) || undefined,
      field,
    })),
  ];
}

function linkFilter(view: View, list: HTMLElement): Filter | undefined {
  const links = all(list, "a[href^='?']");
  const queries = links.map((link) => queryOf(view.original(link)));
  // Every link repeats the other filters' parameters; its own are those that vary.
  const own = [...new Set(queries.flatMap((query) => [...query.keys()]))].filter((name) =>
    queries.some((query) => query.get(name) !== queries[0]?.get(name)),
  );
  if (!own[0]) return;
  const title =
    list.closest("details")?.dataset.filterTitle ??
    textOf(list.localName === "nav" ? one(list, "span") : one(list.parentElement, "h3"));
  const hasCounts = links.slice(1).every((link) => FACET_COUNT.test(textOf(link)));
  const choices = links.map((link, index) => {
    const set = own.filter((name) => queries[index]?.has(name));
    return {
      value: (set.length === 1 && !set[0]?.endsWith("isnull") && queries[index]?.get(set[0] ?? "")) || "",
      text: hasCounts ? textOf(link).replace(FACET_COUNT, "") : textOf(link),
      url: (view.original(link) as HTMLAnchorElement).href,
    };
  });
  const chosen = links.findIndex((link) => link.matches(".selected > a,.font-semibold > a,.active"));
  return {
    value: own[0].replace(LOOKUP, ""),
    text: title.replace(/^By /, ""),
    choices,
    current: chosen > 0 ? choices[chosen]?.text : undefined,
  };
}

/** Where choosing `value` in the named filter leads. */
export async function resolveFilter(page: Page, filters: Filter[], name: string, value: unknown) {
  const filter = pick(filters, name.replace(/^by /i, "").replace(LOOKUP, ""), "filter");
  const { field, choices } = filter;
  if (field) {
    const isAll = normalise(scalar(value)) === "all" && !matching(choices, "all").length;
    const wanted = await interpret(page, field, isAll ? "" : value);
    const values = wanted.map((choice) => choice.value);
    const halves = field.controls.map((control, index) => [
      control.name,
      [values[0]?.split(" ")[index] ?? ""],
    ]);
    const url = listUrl(field.kind === "datetime" ? Object.fromEntries(halves) : { [field.value]: values });
    return { title: filter.text, choice: forPerson(page, field, wanted) || page.t("all"), url };
  }
  let wanted = scalar(value);
  if (/^(all)?$/i.test(wanted) && !matching(choices, wanted || "all").length) wanted = choices[0]?.text ?? "";
  else if (!wanted) wanted = "all";
  // A yes-or-no filter's values are 1 and 0 in every language.
  else if (
    /^(true|false|yes|no)$/i.test(wanted) &&
    !matching(choices, wanted).length &&
    matching(choices, "0").length
  )
    wanted = `${+booleanOf(wanted)}`;
  const choice = pick(choices, wanted, `choice of ${filter.value}`);
  return { title: filter.text, choice: choice.text, url: new URL(choice.url ?? "") };
}

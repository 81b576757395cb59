/** Turns a name or a key into one of an autocomplete's choices, which only the server knows. */

import { type Choice, matching, normalise, pick } from "./choices";
import { one, parsePage } from "./dom";
import { type Field, ROW_INDEX } from "./fields";
import type { Page } from "./page";
import { quoteKey } from "./urls";

const MOST_PAGES = 5;

/** A call is checked again after its card and before it runs, so what was found is kept. */
export async function lookUp(page: Page, field: Field, wanted: string): Promise<Choice> {
  const question = `${field.value.replace(ROW_INDEX, "-")}=${wanted}`;
  const choice = page.lookedUp.get(question) ?? (await ask(field, wanted));
  page.lookedUp.set(question, choice);
  return choice;
}

async function ask(field: Field, wanted: string): Promise<Choice> {
  const text = wanted.replace(/ \[[^[]*\]$/, "");
  const seen = new Map<string, Choice>();
  const words = normalise(text).split(" ");
  const hasWords = (choice: Choice) =>
    words.every((word) =>
      normalise(choice.text)
        .split(/[^\p{L}\p{N}]+/u)
        .includes(word),
    );

  // A label often holds more than the searched fields do, so its first word is tried as well.
  for (const term of new Set([text, text.split(" ")[0] ?? ""])) {
    for (const choice of await search(field, term, MOST_PAGES)) {
      // A match that its label does not explain may have come from a secret field.
      if (choice.value === wanted || normalise(choice.text).includes(normalise(term)))
        seen.set(choice.value, choice);
    }
    if (matching([...seen.values()], wanted).length) break;
  }
  const isNamed = matching([...seen.values()], wanted).length > 0;
  if (!isNamed || /^\d+$/.test(wanted)) {
    for (const choice of [...(await byKey(field, wanted)), ...(await search(field, "", 1))])
      seen.set(choice.value, choice);
  }
  const choices = [...seen.values()];
  const exact = matching(choices, wanted);
  return pick(
    choices,
    wanted,
    "choice",
    exact.length || /^\d+$/.test(wanted) ? exact : choices.filter(hasWords),
  );
}

async function search({ controls: [select] }: Field, term: string, pages: number): Promise<Choice[]> {
  const { appLabel = "", modelName = "", fieldName = "" } = select.dataset;
  const url = new URL(select.getAttribute("data-ajax--url") ?? "", location.href);
  const choices: Choice[] = [];
  for (let page = 1; page <= pages; page++) {
    for (const pair of Object.entries({
      term,
      page: `${page}`,
      app_label: appLabel,
      model_name: modelName,
      field_name: fieldName,
    })) {
      url.searchParams.set(...pair);
    }
    const response = await fetch(url, { redirect: "manual" });
    if (!response.ok)
      throw new Error(`The admin would not list this field's choices (HTTP ${response.status || 302}).`);
    const found: { results: { id: string; text: string }[]; pagination?: { more: boolean } } =
      await response.json();
    choices.push(...found.results.map(({ id, text }) => ({ value: `${id}`, text })));
    if (!found.pagination?.more) break;
  }
  return choices;
}

/** The admin cannot search by key, but the record's own page, which the widget links to, names it. */
async function byKey({ controls: [select] }: Field, key: string): Promise<Choice[]> {
  // By id, since Unfold moves these links to the end of the page.
  const link = one<HTMLAnchorElement>(
    document,
    ["change", "view", "add"].map((verb) => `[id="${verb}_id_${select.name}"]`).join(),
  );
  if (!link) return [];
  const url = new URL(link.dataset.hrefTemplate ?? link.href, location.href);
  url.pathname = url.pathname.replace(/(add|__fk__\/change)\/$/, () => `${quoteKey(key)}/change/`);
  url.searchParams.delete("_popup");
  const response = await fetch(url);
  if (!response.ok || response.redirected) return [];
  const sidebar = (await parsePage(response)).querySelector<HTMLElement>("ag-ui-chat");
  return [{ value: key, text: JSON.parse(sidebar?.dataset.page ?? "{}").label ?? key }];
}

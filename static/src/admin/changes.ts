/** What is unsaved in the form, and whose work it is. */

import type { Confirmation } from "../chat/api";
import type { Choice } from "./choices";
import { parsePage } from "./dom";
import { allFields, type Field, fingerprint, forPerson, ROW_INDEX, read, TEMPLATE_ROW } from "./fields";
import { formCount } from "./inlines";
import { mainForm, type Page, pageKind, saveFailed } from "./page";

interface Comparison {
  field: Field;
  before: Choice[];
  after: Choice[];
  changed: boolean;
}

export const formFields = (page: Page) => allFields(page, mainForm());

/** A failed save shows what was posted, and a picker forgets what it began with; a fresh copy knows. */
async function savedFields(page: Page): Promise<Field[]> {
  if (!page.savedForm) {
    const response = await fetch(location.href, { cache: "no-store" });
    if (response.ok) page.savedForm = mainForm(await parsePage(response));
    if (response.redirected || !page.savedForm) {
      page.savedForm = undefined;
      throw new Error("This page no longer loads: the person may be logged out, or the record deleted.");
    }
  }
  return allFields(page, page.savedForm);
}

async function compare(page: Page): Promise<Comparison[]> {
  const fields = formFields(page).filter((field) => !field.value.includes(TEMPLATE_ROW));
  const failed = saveFailed() && pageKind() !== "question";
  const needsCopy = (field: Field) => failed || (field.kind === "picker" && pageKind() !== "question");
  const saved = fields.some(needsCopy) ? await savedFields(page) : [];
  const named = (name: string) => saved.find((field) => field.value === name);
  return fields.map((field) => {
    const twin = needsCopy(field)
      ? (named(field.value) ?? named(field.value.replace(ROW_INDEX, TEMPLATE_ROW)))
      : field;
    const before = twin && twin.kind !== "picker" ? read(twin, true) : [];
    const after = read(field);
    return { field, before, after, changed: fingerprint(before) !== fingerprint(after) };
  });
}

/** The rows of the card for saving: each changed field, and everything in what is about to be created. */
export async function unsavedChanges(page: Page): Promise<Confirmation["changes"]> {
  const comparisons = await compare(page);
  const rowOf = ({ value }: Field) => /^(.*)-(\d+)-[^-]+$/.exec(value)?.slice(1);
  const touchedRows = comparisons.filter(({ changed }) => changed).map(({ field }) => `${rowOf(field)}`);
  return comparisons.flatMap(({ field, before, after, changed }) => {
    const row = rowOf(field);
    const isNew = row
      ? Number(row[1]) >= formCount(row[0] ?? "", "INITIAL")
      : page.facts.view === "add" || pageKind() === "question";
    const shown = { label: field.text, after: forPerson(page, field, after) };
    if (isNew) return after.length && (!row || touchedRows.includes(`${row}`)) ? shown : [];
    return changed ? { ...shown, before: forPerson(page, field, before) } : [];
  });
}

/** The fields that the person has edited and not saved. */
export async function personsEdits(page: Page): Promise<Field[]> {
  return (await compare(page))
    .filter(
      ({ field, after, changed }) => changed && page.agentValues.get(field.value) !== fingerprint(after),
    )
    .map(({ field }) => field);
}

/** Counts as the agent's whatever `work` changes, by itself or through the page's scripts. */
export async function asAgent<T>(page: Page, work: () => Promise<T>): Promise<T> {
  const readAll = () => new Map(formFields(page).map((field) => [field.value, fingerprint(read(field))]));
  const before = readAll();
  try {
    return await work();
  } finally {
    for (const [name, value] of readAll()) if (before.get(name) !== value) page.agentValues.set(name, value);
  }
}

/** A failed save brings the form back on a new page, where only `personsFields` are still the person's. */
export function resumeEdits(page: Page, personsFields: string[]): void {
  for (const field of formFields(page)) {
    if (!personsFields.includes(field.value)) page.agentValues.set(field.value, fingerprint(read(field)));
  }
}

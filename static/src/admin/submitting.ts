/** Submitting a form, by whichever tool: saving, running an action, or answering an intermediate page. */

import type { Confirmation, RunningCall } from "../chat/api";
import { pace, spotlight } from "./animation";
import { actionSelect, selectedRows } from "./changelist";
import { formFields, personsEdits, unsavedChanges } from "./changes";
import { announceChange, clip, linesOf, one, textOf } from "./dom";
import { offSiteCard, withLostEdits } from "./leaving";
import { mainForm, type Page, pageKind } from "./page";
import { viewOf } from "./view";

export type SubmitButton = (HTMLButtonElement | HTMLInputElement) & { form: HTMLFormElement };

export interface SubmitNote {
  personsFields: string[];
}

const ROWS_ON_CARD = 12;

export const isSubmitButton = (element: Element): element is SubmitButton =>
  /^(submit|image)$/.test((element as SubmitButton).type) && !!(element as SubmitButton).form;

export const isActionButton = (button: Element) => button.matches(".actions [name=index]");

export async function submitCard(
  page: Page,
  button: SubmitButton,
  action = actionSelect()?.selectedOptions[0],
): Promise<Confirmation | undefined> {
  // `form.action` is the control of that name, where there is one.
  const target = new URL(
    button.getAttribute("formaction") ?? button.form.getAttribute("action") ?? "",
    location.href,
  );
  const names = { record: page.record, button: textOf(button) };
  let card: Confirmation = { kind: "commit", message: page.t("Press “{button}” on {record}?", names) };
  if (button.form === mainForm() && !isActionButton(button)) {
    if (/^_(save|continue|addanother)$/.test(button.name)) card.message = page.t("Save {record}?", names);
    card.changes = await unsavedChanges(page);
    if (pageKind() === "question") {
      const question = one(viewOf(page).root, "#content");
      for (const part of question?.querySelectorAll("h1,input,select,label,button,.cancel-link") ?? [])
        part.remove();
      card.message = `${clip(linesOf(question, true), 600)}\n${card.message}`.trim();
    } else if (!card.changes?.length) card.message += ` ${page.t("No field has changed.")}`;
  } else {
    card = (await withLostEdits(page, isActionButton(button) ? actionCard(page, action) : card)) ?? card;
  }
  const offSite = offSiteCard(page, target);
  return offSite ? { ...card, ...offSite, message: `${card.message} ${offSite.message}` } : card;
}

function actionCard(page: Page, action: HTMLOptionElement | undefined): Confirmation {
  if (!action?.value) throw new Error("No action is chosen. Use run_admin_action.");
  const names = { action: action.text, record: page.record };
  if (pageKind() === "form") return { kind: "commit", message: page.t("Run “{action}” on {record}?", names) };
  const { rows, count } = selectedRows(page);
  if (!rows.length) throw new Error("No rows are selected. Call select_changelist_rows first.");
  const changes = rows.slice(0, ROWS_ON_CARD).map(({ id, cells }) => ({
    label: id,
    after: cells
      .filter((cell) => cell && cell !== id)
      .slice(0, 3)
      .join(" · "),
  }));
  if (count !== changes.length) changes.push({ label: "…", after: page.t("and the rest") });
  return {
    kind: "commit",
    message: page.t("Run “{action}” on {record} ({count} selected)?", {
      ...names,
      count: count ?? page.t("all"),
    }),
    changes,
  };
}

/** Clicks the button, since widgets such as `filter_horizontal` do their work on the submit event. */
export async function submit(page: Page, button: SubmitButton, call: RunningCall): Promise<void> {
  const action = actionSelect();
  // With an action chosen, the admin would ask in a dialog whether Save was meant.
  if (action?.value && button.name === "_save") {
    action.value = "";
    announceChange(action);
  }
  const note: SubmitNote = { personsFields: (await personsEdits(page)).map(({ value }) => value) };
  await spotlight(button, pace(1)());
  call.signal.throwIfAborted();
  call.navigating(note);
  let submitted = false;
  const onSubmit = () => {
    submitted = true;
  };
  addEventListener("submit", onSubmit, true);
  button.click();
  removeEventListener("submit", onSubmit, true);
  if (submitted) return;
  const invalid = formFields(page).filter((field) => !field.secret && !field.controls[0].validity.valid);
  const reasons = invalid.map(({ value, controls }) => ` ${value}: ${controls[0].validationMessage}`);
  throw new Error(`The page did not submit the form.${reasons.join("")}`);
}

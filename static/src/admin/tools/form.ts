import type { Arguments, PageTool } from "../../chat/api";
import { pace, spotlight } from "../animation";
import { formFields } from "../changes";
import { objectOf, pick, scalar } from "../choices";
import { all, textOf } from "../dom";
import { isUsable } from "../fields";
import { fill, fillCard, planFill } from "../filling";
import { addRow, inlines, inlineWithRoom } from "../inlines";
import { mainForm, type Page, pageKind } from "../page";
import { formState } from "../state";
import { isActionButton, isSubmitButton, type SubmitButton, submit, submitCard } from "../submitting";
import { ANY, BOOLEAN, defineTool, OBJECT, TEXT } from "./define";

const SAVE_BUTTONS: Record<string, string> = {
  _save: "save",
  _continue: "save_and_continue",
  _addanother: "save_and_add_another",
};

export function formTools(page: Page): PageTool[] {
  const form = mainForm();
  if (!form) return [];
  const fields = formFields(page);
  const has = (...kinds: string[]) => fields.some(({ kind }) => kinds.includes(kind));
  const buttons = submitButtons(form);

  const filling = (
    name: string,
    description: string,
    takes: Record<string, object>,
    valuesOf: (args: Arguments) => Record<string, unknown>,
  ) =>
    defineTool({
      name,
      description,
      takes,
      summary: takes.values ? "Fill in the form" : "Set {field_name}",
      asks: "Edit this form?",
      async prepare(args) {
        const plan = await planFill(page, valuesOf(args));
        return { card: () => fillCard(page, plan), run: ({ signal }) => fill(page, plan, signal) };
      },
    });
  const oneField = (args: Arguments) => ({ [scalar(args.field_name)]: args.checked ?? args.value });

  return [
    pageKind() !== "list" &&
      defineTool({
        name: "get_form_state",
        description: "Fields, values, errors",
        summary: "Read the form",
        prepare: () => ({ run: () => formState(page) }),
      }),
    fields.length > 0 && [
      filling(
        "fill_form",
        "Set many fields (preferred); adds inline rows like lines-0-qty. Choices by text or key; a list replaces all; ISO dates",
        { values: OBJECT },
        ({ values }) => objectOf(values, "values"),
      ),
      filling("fill_field", "Set a field", { field_name: TEXT, value: ANY }, oneField),
    ],
    has("choice", "autocomplete", "picker") &&
      filling("select_option", "Choose", { field_name: TEXT, value: ANY }, oneField),
    has("checkbox") && filling("toggle_checkbox", "Tick", { field_name: TEXT, checked: BOOLEAN }, oneField),
    inlines().length > 0 && addInlineRow(page),
    buttons.length > 0 &&
      defineTool({
        name: "submit_form",
        description: pageKind() === "question" ? "Confirm this page" : "Save. Edits are unsaved until then",
        takes: {
          "action?": buttons.length > 1 ? { ...TEXT, enum: buttons.map(({ value }) => value) } : TEXT,
        },
        summary: "Submit the form",
        asks: "Save this form?",
        navigates: true,
        prepare({ action }) {
          const wanted = scalar(action) || "save";
          const { button } =
            buttons.length === 1 && wanted === "save" && buttons[0]
              ? buttons[0]
              : pick(buttons, wanted, "action");
          return { card: () => submitCard(page, button), run: (call) => submit(page, button, call) };
        },
      }),
  ].flatMap((tools) => tools || []);
}

/** A record's three ways to save or, on an intermediate page, whatever buttons it has. */
function submitButtons(form: HTMLFormElement): { value: string; text: string; button: SubmitButton }[] {
  const buttons = all(document, "button,input")
    .filter(isSubmitButton)
    .filter(
      (button) =>
        button.form === form &&
        !isActionButton(button) &&
        (SAVE_BUTTONS[button.name] || pageKind() === "question"),
    )
    .map((button) => ({ value: SAVE_BUTTONS[button.name] ?? textOf(button), text: textOf(button), button }));
  return [...new Map(buttons.map((button) => [button.value, button])).values()];
}

function addInlineRow(page: Page): PageTool {
  return defineTool({
    name: "add_inline_row",
    description: "Add an empty row",
    takes: { prefix: TEXT },
    summary: "Add a row to {prefix}",
    asks: "Add a row to {prefix}?",
    prepare({ prefix }) {
      const inline = inlineWithRoom(scalar(prefix), 1);
      return {
        card: () => ({
          kind: "edit",
          message: page.t("Add a row to “{inline}” on {record}?", {
            inline: inline.text,
            record: page.record,
          }),
        }),
        async run() {
          const row = addRow(inline);
          const fields = formFields(page).filter(
            (field) => isUsable(field) && field.value.startsWith(`${row}-`),
          );
          await spotlight(fields[0]?.box.closest(".form-row") ?? inline.group, pace(1)());
          return { added: row, fields: fields.map(({ value }) => value) };
        },
      };
    },
  });
}

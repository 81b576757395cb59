import { html, nothing } from "lit/html.js";
import { isObject, parseOrText, stringifyExact } from "../json";
import { DECLINED } from "../page-calls";
import type { CallEntry } from "../transcript";
import type { View } from "./context";
import { type IconName, icon } from "./icons";

const SHOWN_CHARACTERS = 20_000;

type Status = "running" | "waiting" | "done" | "failed" | "declined" | "skipped";

/** `live` says whether a call with no result may still get one. */
export function toolCard(call: CallEntry, live: boolean, view: View) {
  const { t } = view;
  const args = parseOrText(call.args);
  const result = call.result === undefined ? undefined : parseOrText(call.result);
  const error = isObject(result) && typeof result.error === "string" && !call.meta?.columns && result.error;
  const status = statusOf(call, live, !!error, view);
  const looks: Record<Status, [IconName, string]> = {
    running: ["spinner", t("Running")],
    waiting: ["history", t("Waiting for you")],
    done: ["check", t("Done")],
    failed: ["alert", t("Failed")],
    declined: ["skipped", t("Declined")],
    skipped: ["skipped", t("Not completed")],
  };
  const [glyph, label] = looks[status];
  const decisions = {
    approved: t("You allowed this"),
    approved_for_task: t("You allowed edits for this task"),
    declined: t("You declined"),
  };
  return html`<div class="tool" part="tool" data-tool=${call.name} data-status=${status}>
    <details>
      <summary>${icon(glyph)}<span class="title">${titleOf(call, args, view)}</span><span class=${
        status === "done" || status === "running" ? "unseen" : "state"
      }>${label}</span>${icon("chevron")}</summary>
      <b>${t("Arguments")}</b><pre part="arguments" tabindex="0">${pretty(args)}</pre>
      ${result === undefined ? nothing : html`<b>${t("Result")}</b><pre part="output" tabindex="0">${pretty(result)}</pre>`}
    </details>
    ${call.decision ? html`<p part="decision">${call.summary} <b>${decisions[call.decision]}</b></p>` : nothing}
    ${error && status === "failed" ? html`<p class="error" part="tool-error">${error}</p>` : nothing}
  </div>`;
}

function statusOf(call: CallEntry, live: boolean, failed: boolean, { conversation }: View): Status {
  if (call.decision === "declined" || call.result === DECLINED) return "declined";
  if (conversation.question?.callId === call.id) return "waiting";
  if (call.result === undefined) return live ? "running" : "skipped";
  if (/^(\{"error":\s*)?"?not completed/.test(call.result)) return "skipped";
  return failed ? "failed" : "done";
}

function titleOf({ name, meta }: CallEntry, args: unknown, { memory, t }: View): string {
  const values = isObject(args) ? args : {};
  const summary = memory.state.titles?.[name];
  if (typeof summary === "string") return t(summary, values).replace(/\{\w+\}/g, "…");
  const words = name.replace(/_model(?=_|$)/, "").replaceAll("_", " ");
  const action = t(words.replace(/^./, (first) => first.toUpperCase()));
  const subject = meta?.model ?? values.model;
  return typeof subject === "string" ? `${action} · ${subject}` : action;
}

function pretty(value: unknown): string {
  const text = typeof value === "string" ? value : stringifyExact(value, 2);
  return text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}\n…` : text;
}

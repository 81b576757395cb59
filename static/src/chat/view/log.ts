/** The transcript, with whatever is going on at its end. */
import { guard } from "lit/directives/guard.js";
import { html, nothing } from "lit/html.js";
import { messageOf } from "../client";
import type { Problem } from "../protocol";
import type { CallEntry, Entry, TextEntry } from "../transcript";
import { confirmationCard } from "./confirmation";
import type { View } from "./context";
import { iconButton } from "./icons";
import { markdown } from "./markdown";
import { toolCard } from "./tool-card";

const COPIED_MS = 1500;

export class Log {
  /** Tables keep their own sorting and charts, so each is made once. By thread and call. */
  readonly #results = new Map<string, HTMLElement>();
  #copied?: string;

  constructor(private readonly view: View) {}

  draw() {
    const { conversation, t } = this.view;
    const { activity, question, problem, transcript } = conversation;
    const { entries } = transcript;
    const turnStart = entries.findLastIndex(({ kind }) => kind === "user");
    const last = entries.at(-1);
    const showsProgress = last?.kind === "assistant" || (last?.kind === "call" && last.result === undefined);
    return html`${entries.map((entry, index) => this.#entry(entry, !!activity && index > turnStart, entries[index - 1]))}
      ${question ? confirmationCard(question, this.view) : nothing}
      ${
        activity && !question && !showsProgress
          ? html`<div class="dots" part="progress" role="img" aria-label=${t("Working")}><i></i><i></i><i></i></div>`
          : nothing
      }
      ${problem ? this.#problem(problem) : nothing}`;
  }

  #entry(entry: Entry, live: boolean, previous?: Entry): unknown {
    const { t, conversation, memory, chat } = this.view;
    if (entry.kind === "call") {
      const { id, args, result, decision } = entry;
      const inputs = [
        id,
        args,
        result,
        decision,
        live,
        conversation.question,
        memory.state.titles,
        chat.strings,
      ];
      // A model reads schemas all the time; one is shown only to a person who asked for it.
      const shown = entry.meta?.sql || (previous?.kind === "user" && /^\/schema\s/i.test(previous.text));
      const card = guard(inputs, () => toolCard(entry, live, this.view));
      return html`${card}${shown && result !== undefined ? this.#result(entry) : nothing}`;
    }
    if (entry.kind === "user") {
      return html`<div class="user" part="message user" dir="auto"><span class="unseen">${t("You:")} </span>${entry.text}</div>`;
    }
    const prose = guard([entry.text], () => markdown(entry.text));
    if (entry.kind === "reasoning") {
      return html`<details class="reasoning" part="reasoning"><summary>${t("Reasoning")}</summary><div class="prose">${prose}</div></details>`;
    }
    return html`<div class="assistant"><div class="prose" part="message assistant" dir="auto">${prose}</div>${
      live ? nothing : this.#copyButton(entry)
    }</div>`;
  }

  #copyButton({ id, text }: TextEntry) {
    const { t, redraw, announce } = this.view;
    // Browsers offer the clipboard only on HTTPS and localhost.
    if (!navigator.clipboard) return nothing;
    return iconButton(this.#copied === id ? "check" : "copy", t("Copy"), "copy", async () => {
      await navigator.clipboard.writeText(text);
      this.#copied = id;
      announce(t("Copied"));
      redraw();
      setTimeout(() => {
        this.#copied = undefined;
        redraw();
      }, COPIED_MS);
    });
  }

  #result(call: CallEntry): unknown {
    const key = `${this.view.conversation.thread}:${call.id}`;
    let host = this.#results.get(key);
    if (!host) {
      const made = document.createElement("div");
      this.#results.set(key, made);
      import("../../results/result")
        .then(({ showResult }) => showResult(made, call, this.view))
        .catch((error) => made.replaceChildren(messageOf(error)));
      host = made;
    }
    return host;
  }

  #problem({ code, message }: Problem) {
    const { t, conversation, focusInput } = this.view;
    const pauses: Record<string, string> = {
      stopped: t("Stopped."),
      unfinished: t("This task did not finish here."),
      step_limit: message,
    };
    const pause = pauses[code];
    const act = () => {
      if (pause) conversation.continue();
      else conversation.retry();
      focusInput();
    };
    return html`<div class="notice ${pause ? "" : "error"}" part=${pause ? "pause" : "error"} role="alert"><span>${pause ?? message}</span><button part=${pause ? "continue" : "retry"} @click=${act}>${pause ? t("Continue") : t("Retry")}</button></div>`;
  }
}

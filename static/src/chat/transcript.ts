import type { Message } from "@ag-ui/core";
import type { Decision, Meta, RunEvent } from "./protocol";

export interface TextEntry {
  kind: "user" | "assistant" | "reasoning";
  id: string;
  text: string;
}

export interface CallEntry {
  kind: "call";
  id: string;
  name: string;
  /** JSON text, as the model wrote it. */
  args: string;
  result?: string;
  meta?: Meta;
  decision?: Decision;
  /** The wording of the card that was decided. */
  summary?: string;
}

export type Entry = TextEntry | CallEntry;

/** What the chat shows of one thread, built from stored messages or from a run's events. */
export class Transcript {
  readonly entries: Entry[] = [];

  constructor(messages: Message[] = []) {
    for (const message of messages) this.add(message);
  }

  call(id: string | undefined): CallEntry | undefined {
    return this.entries.findLast((entry): entry is CallEntry => entry.kind === "call" && entry.id === id);
  }

  has(id: string): boolean {
    return this.entries.some((entry) => entry.id === id);
  }

  add(message: Message): void {
    if (message.role === "tool") {
      const { meta, decision, summary } = message.metadata ?? {};
      this.updateCall(message.toolCallId, { result: String(message.content), meta, decision, summary });
    } else if (message.role === "user" || message.role === "assistant" || message.role === "reasoning") {
      if (typeof message.content === "string") this.#append(message.role, message.id, message.content);
    }
    if (message.role !== "assistant") return;
    for (const { id, function: call } of message.toolCalls ?? []) {
      this.entries.push({ kind: "call", id, name: call.name, args: call.arguments });
    }
  }

  apply(event: RunEvent): void {
    switch (event.type) {
      case "TEXT_MESSAGE_CONTENT":
        this.#append("assistant", event.messageId, event.delta);
        break;
      case "REASONING_MESSAGE_CONTENT":
        this.#append("reasoning", event.messageId, event.delta);
        break;
      case "TOOL_CALL_START":
        this.entries.push({ kind: "call", id: event.toolCallId, name: event.toolCallName, args: "" });
        break;
      case "TOOL_CALL_ARGS":
        this.updateCall(event.toolCallId, { args: this.call(event.toolCallId)?.args + event.delta });
        break;
      case "TOOL_CALL_RESULT":
        this.updateCall(event.toolCallId, { result: String(event.content) });
        break;
      case "CUSTOM":
        if (event.name === "sideman.meta")
          this.updateCall(event.value.toolCallId, { meta: event.value.meta });
    }
  }

  updateCall(id: string | undefined, changes: Partial<CallEntry>): void {
    Object.assign(this.call(id) ?? {}, changes);
  }

  #append(kind: TextEntry["kind"], id: string, text: string): void {
    const entry = this.entries.findLast((e): e is TextEntry => e.kind === kind && e.id === id);
    if (entry) entry.text += text;
    else if (text) this.entries.push({ kind, id, text });
  }
}

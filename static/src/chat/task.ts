/** The record, kept across page loads, of the work that one message set going. */
import type { ToolMessage } from "@ag-ui/core";
import type { NavigatedCall } from "./api";
import type { Decision, Problem } from "./protocol";

export interface Task {
  /** The person's message. `command` is the JSON text of a slash command. */
  message?: { id: string; content: string; command?: string; arrived?: boolean };
  /** The latest run, and the page that it was planned on. */
  run?: string;
  page?: string;
  /** The calls that this run left pending; unset until its end has been seen. */
  pending?: string[];
  /** Page calls that have started, by id, until the server has their results. */
  steps: Record<string, Step>;
  editsAllowed?: boolean;
  /** The page load, by its time origin, that holds edits which the model believes are waiting to be saved. */
  editedOn?: number;
  /** Why it must not go on by itself after a page load. */
  halted?: Problem;
}

export interface Step {
  /** Set from just before the tool runs until it has a result. */
  running?: NavigatedCall;
  result?: string;
  /** It was meant to change something, and did not. */
  fellThrough?: boolean;
  decision?: Decision;
  summary?: string;
}

const UNKNOWN_OUTCOME = JSON.stringify({ error: "Stopped while it ran. It may have taken effect." });

export function resultsOf(task: Task | undefined): ToolMessage[] {
  return Object.entries(task?.steps ?? {}).map(([id, { result, decision, summary }]) => ({
    id: `result-${id}`,
    role: "tool",
    toolCallId: id,
    content: result ?? UNKNOWN_OUTCOME,
    metadata: decision && { decision, summary },
  }));
}

export const EDITS_LOST = "The person loaded a page during this task, so its unsaved edits are gone.";

export function editsWereLost({ editedOn }: Task): boolean {
  return editedOn !== undefined && editedOn !== performance.timeOrigin;
}

const CLAIMS_KEY = "ag-ui-chat:claims";
const CLAIMS_KEPT = 200;

/** True once for each call. A duplicated tab has a copy of the task, so this is kept where tabs share it. */
export function claim(task: Task, callId: string): boolean {
  const claims: string[] = JSON.parse(localStorage.getItem(CLAIMS_KEY) ?? "[]");
  const name = `${task.run}:${callId}`;
  if (claims.includes(name)) return false;
  localStorage.setItem(CLAIMS_KEY, JSON.stringify([name, ...claims].slice(0, CLAIMS_KEPT)));
  return true;
}

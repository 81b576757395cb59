/** Takes a task through its runs: start one, do what it leaves waiting, start the next. */
import type { Interrupt, ResumeEntry } from "@ag-ui/core";
import { type Client, Refusal } from "./client";
import { isObject, newId, parseExact, parseOrText } from "./json";
import { pageLoaded } from "./page";
import { argumentRows, type CallScope, performCall } from "./page-calls";
import type { Waiting } from "./protocol";
import { EDITS_LOST, editsWereLost, resultsOf } from "./task";
import type { Transcript } from "./transcript";

export interface RunScope extends CallScope {
  client: Client;
  thread: string;
  transcript: Transcript;
  /** Settles once the server has heard any earlier Stop. */
  stopped: Promise<unknown>;
  /** Says where the work now is, and that the transcript may have changed. */
  report(activity: "server" | "page"): void;
}

export function isWaiting({ pending, interrupts }: Waiting): boolean {
  return pending.length + interrupts.length > 0;
}

/** Goes on until a run leaves nothing waiting. `left` is what a run that has already ended left. */
export async function drive(scope: RunScope, left?: Waiting): Promise<void> {
  const { chat, task, transcript, signal } = scope;
  let waiting = left ?? (await run(scope));
  while (isWaiting(waiting)) {
    task.message = undefined;
    task.pending = waiting.pending;
    scope.save();
    // Nothing is done to the page out of the person's sight.
    chat.open = true;
    scope.report("page");
    const resume: ResumeEntry[] = [];
    for (const interrupt of waiting.interrupts) resume.push(await resolve(interrupt, scope));
    await pageLoaded();
    for (const id of waiting.pending) {
      signal.throwIfAborted();
      const call = transcript.call(id);
      if (!call || task.steps[id]) continue;
      await performCall(call, scope);
      signal.throwIfAborted();
      for (const result of resultsOf(task)) transcript.add(result);
      scope.report("page");
    }
    waiting = await run(scope, resume);
  }
}

async function resolve({ id, toolCallId, message }: Interrupt, scope: RunScope): Promise<ResumeEntry> {
  const call = scope.transcript.call(toolCallId);
  const args = parseOrText(call?.args ?? "");
  const decision = await scope.ask(toolCallId, {
    kind: "always",
    message: message ?? scope.chat.t("Run {name}?", { name: call?.name }),
    changes: argumentRows(isObject(args) ? args : {}),
  });
  return { interruptId: id, status: "resolved", payload: { approved: decision !== "declined" } };
}

/** One run. It brings the task's results, and its message if no run has got past that. */
async function run(scope: RunScope, resume: ResumeEntry[] = []): Promise<Waiting> {
  const { page, task, signal } = scope;
  const { message } = task;
  signal.throwIfAborted();
  scope.report("server");
  Object.assign(task, { run: newId(), page: page.id(), pending: undefined });
  scope.save();
  const [tools, context] = await Promise.all([page.tools(), page.context(), scope.stopped]);
  signal.throwIfAborted();
  if (editsWereLost(task)) {
    context.push({ description: "Warning", value: EDITS_LOST });
    task.editedOn = undefined;
  }
  const said = message ? [{ id: message.id, role: "user", content: message.content }] : [];
  const input = {
    threadId: scope.thread,
    runId: task.run,
    messages: [...resultsOf(task), ...said],
    tools: tools.map(({ name, description, parameters }) => ({ name, description, parameters })),
    context,
    resume: resume.length ? resume : undefined,
  };
  const command = message?.command && parseExact(message.command);
  for await (const event of scope.client.run(input, { command }, signal)) {
    signal.throwIfAborted();
    if (event.type === "RUN_ERROR") throw new Refusal(event.code ?? "internal", event.message);
    if (event.type === "RUN_FINISHED") {
      const { outcome } = event;
      task.steps = {};
      return {
        pending: (outcome?.type === "success" && outcome.pendingToolCallIds) || [],
        interrupts: outcome?.type === "interrupt" ? outcome.interrupts : [],
      };
    }
    if (message) message.arrived = true;
    scope.transcript.apply(event);
    scope.report("server");
  }
  throw new Error(scope.chat.t("The connection was lost before the answer ended."));
}

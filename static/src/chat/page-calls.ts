/** Runs the model's calls to page tools: each at most once, on the page it was planned on, after asking. */
import type { Arguments, Chat, Confirmation, NavigatedCall, PageTool } from "./api";
import { messageOf } from "./client";
import { isObject, parseExact, stringifyExact } from "./json";
import { type Page, sleep } from "./page";
import type { Decision } from "./protocol";
import { claim, EDITS_LOST, editsWereLost, type Step, type Task } from "./task";
import type { CallEntry } from "./transcript";

export const DECLINED = "user declined";
const UNLOAD_GRACE_MS = 150;
const NAVIGATION_SECONDS = 20;

export interface CallScope {
  chat: Chat;
  page: Page;
  task: Task;
  signal: AbortSignal;
  /** Writes the task to storage, at once. */
  save(): void;
  ask(callId: string | undefined, card: Confirmation): Promise<Decision>;
}

/** Leaves the call's result in the task, unless the page unloads first. */
export async function performCall(call: CallEntry, scope: CallScope): Promise<void> {
  const { task, signal } = scope;
  const step: Step = {};
  let result: unknown;
  try {
    result = await attempt(call, step, scope);
  } catch (error) {
    scope.save();
    signal.throwIfAborted();
    result = { error: messageOf(error) };
  }
  if (result !== DECLINED && !(isObject(result) && result.error)) step.fellThrough = undefined;
  step.result = step.decision === "declined" ? DECLINED : stringifyExact(result);
  step.running = undefined;
  task.steps[call.id] = step;
  scope.save();
}

/** Gives a result to each call that was running when the last page unloaded. */
export async function completeNavigations(task: Task, page: Page): Promise<void> {
  const [arrival] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  for (const step of Object.values(task.steps)) {
    if (!step.running) continue;
    const result = await page.navigationResult(step.running).catch((error) => ({ error: messageOf(error) }));
    const error =
      "The page was reloaded while this ran. It may have taken effect: check before repeating it.";
    step.result = stringifyExact(arrival?.type === "reload" ? { error, page: result } : result);
    step.running = step.fellThrough = undefined;
    if (arrival?.type !== "reload") task.editedOn = undefined;
  }
}

export function argumentRows(args: Arguments): { label: string; after: string }[] {
  const text = (value: unknown) => (typeof value === "string" ? value : stringifyExact(value));
  return Object.entries(args).map(([label, value]) => ({ label, after: text(value) }));
}

async function attempt(call: CallEntry, step: Step, scope: CallScope): Promise<unknown> {
  const { chat, page, task, signal } = scope;
  let approved: string | undefined;
  // The page can change while a card is open, so everything is checked again after each answer.
  for (;;) {
    if (page.id() !== task.page) {
      const error = "Not run: the page changed after this call was planned. This is the page now.";
      return { error, page: await page.state() };
    }
    const tool = (await page.tools()).find(({ name }) => name === call.name);
    if (!tool) return { error: `${call.name} is not available on this page.`, page: await page.state() };
    step.fellThrough = tool.parameters["x-destructive"];
    const args = parseExact(call.args || "{}", String);
    if (!isObject(args)) throw new Error("The arguments must be a JSON object.");

    const card = await (tool.confirm ? tool.confirm(args) : defaultCard(chat, tool, args));
    signal.throwIfAborted();
    if (card && card.kind !== "edit" && Object.values(task.steps).some((other) => other.fellThrough)) {
      throw new Error("Not run: an earlier change that was planned with it failed or was declined.");
    }
    if (!card || !mustAsk(card, scope) || JSON.stringify(card) === approved) {
      // With no card, nobody would see that only some of the edits are about to be saved.
      if (card?.kind === "commit" && !approved && editsWereLost(task))
        throw new Error(`Not run. ${EDITS_LOST}`);
      if (card?.kind === "edit") task.editedOn ??= performance.timeOrigin;
      if (!claim(task, call.id)) throw new Error("Not run again: another tab has already run this call.");
      task.steps[call.id] = step;
      return runRecorded(tool, { name: call.name, args }, step, scope);
    }

    step.summary = card.message;
    step.decision = await scope.ask(call.id, card);
    if (step.decision === "declined") return DECLINED;
    if (step.decision === "approved_for_task") task.editsAllowed = true;
    approved = JSON.stringify(card);
  }
}

function defaultCard(chat: Chat, { name, parameters }: PageTool, args: Arguments): Confirmation | undefined {
  if (!parameters["x-destructive"]) return undefined;
  const changes = argumentRows(args);
  const wording = parameters["x-confirm"];
  if (!wording) return { kind: "commit", message: chat.t("Run {name}?", { name }), changes };
  const values = Object.fromEntries(changes.map(({ label, after }) => [label, after]));
  const unworded = changes.filter(({ label }) => !wording.includes(`{${label}}`));
  return { kind: "commit", message: chat.t(wording, values), changes: unworded };
}

function mustAsk({ kind }: Confirmation, { chat, task }: CallScope): boolean {
  if (kind === "always") return true;
  return !chat.hasAttribute("auto-confirm") && !(kind === "edit" && task.editsAllowed);
}

async function runRecorded(tool: PageTool, call: NavigatedCall, step: Step, scope: CallScope) {
  const { page, task, signal } = scope;
  let leaving = false;
  const onUnload = () => {
    leaving = true;
  };
  const navigating = (note?: unknown) => {
    leaving = true;
    call.note = note;
    scope.save();
  };
  // Recorded first: whatever happens to the page from here on, the call is never started again.
  step.running = call;
  scope.save();
  addEventListener("beforeunload", onUnload);
  try {
    const result = await tool.run(call.args, { signal, navigating });
    if (result === undefined && tool.parameters["x-navigates"]) leaving = true;
    if (!leaving) await sleep(UNLOAD_GRACE_MS, signal);
    if (!leaving) return result ?? { ok: true };

    // Normally the page unloads during this wait. A router in the page changes its id instead.
    for (let waited = 0; waited < NAVIGATION_SECONDS * 1000; waited += UNLOAD_GRACE_MS) {
      await sleep(UNLOAD_GRACE_MS, signal);
      if (page.id() !== task.page) return await page.navigationResult(call);
    }
    return {
      warning: `No new page came within ${NAVIGATION_SECONDS} seconds. It may have started a download, or still be working. Do not repeat it.`,
      page: await page.state(),
    };
  } finally {
    removeEventListener("beforeunload", onUnload);
    if (!leaving) step.running = undefined;
  }
}

/** One element's open thread, and the single piece of work that may be going on in it. */
import type { Chat, Confirmation } from "./api";
import { type Client, messageOf, Refusal } from "./client";
import { newId, stringifyExact } from "./json";
import type { TabMemory } from "./memory";
import { abortable, type Page, pageLoaded, sleep } from "./page";
import { completeNavigations } from "./page-calls";
import type { Command, Decision, Problem, Thread, Waiting } from "./protocol";
import { drive, isWaiting, type RunScope } from "./runs";
import { resultsOf, type Task } from "./task";
import { Transcript } from "./transcript";

const POLL_MS = 700;

export interface Question {
  callId?: string;
  card: Confirmation;
  answer(decision: Decision): void;
}

export class Conversation {
  transcript = new Transcript();
  /** `server` while a run is going on there; `page` while its calls are asked about or run here. */
  activity?: "loading" | "server" | "page";
  question?: Question;
  problem?: Problem;
  onChange = () => {};

  #work = new AbortController();
  #stopping: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly chat: Chat,
    private readonly client: Client,
    private readonly page: Page,
    private readonly memory: TabMemory,
  ) {}

  get thread(): string | undefined {
    return this.memory.state.thread;
  }

  /** A message may answer an open card, but may not cut in on a run. */
  get canSend(): boolean {
    return !this.activity || !!this.question;
  }

  /** Picks up where the last page left off. */
  restore(): void {
    this.transcript = new Transcript();
    this.problem = undefined;
    this.suspend();
    if (!this.thread) return;
    this.#begin("loading", async (signal) => {
      const task = this.#task;
      if (task) {
        await pageLoaded();
        await completeNavigations(task, this.page);
        this.memory.update();
      }
      await this.#catchUp(signal);
    });
  }

  /** Shows a stored thread, or with no id, a new one. */
  switchTo(thread?: string): void {
    this.stop();
    this.memory.update({ thread });
    this.restore();
  }

  send(content: string, command?: Command): void {
    if (!this.canSend) return;
    const message = { id: newId(), content, command: command && stringifyExact(command) };
    this.memory.state.thread ??= newId();
    // Steps that ran before a Stop go along, or the model would be told that they had not.
    const task = { message, steps: this.#task?.steps ?? {} };
    this.transcript.add({ role: "user", ...message });
    this.#begin("server", (signal) => this.#drive(task, signal));
  }

  /** After a pause. A message that was stopped on its way must be sent first, and a command has no model to ask. */
  continue(): void {
    const message = this.#task?.message;
    if (message && (!message.arrived || message.command)) this.retry();
    else this.send(this.chat.t("Continue"));
  }

  retry(): void {
    if (this.activity) return;
    if (this.#task) this.#task.halted = undefined;
    this.#begin("loading", (signal) => this.#catchUp(signal, true));
  }

  stop(): void {
    if (!this.activity) return;
    if (this.activity === "server") {
      const request = this.client.threads({ action: "stop", id: this.thread });
      this.#stopping = request.catch(reportError);
    }
    this.#halt({ code: "stopped", message: "" });
    this.#showResults();
    this.suspend();
  }

  /** Drops the work in hand without a trace, as unloading the page would. */
  suspend(): void {
    this.#work.abort();
    this.activity = this.question = undefined;
    this.onChange();
  }

  get #task(): Task | undefined {
    return this.memory.state.tasks[this.thread ?? ""];
  }

  #setTask<T extends Task | undefined>(task: T): T {
    const { tasks, thread = "" } = this.memory.state;
    if (task) tasks[thread] = task;
    else delete tasks[thread];
    this.memory.update();
    return task;
  }

  #halt(problem: Problem): void {
    this.problem = problem;
    if (this.#task) this.#setTask({ ...this.#task, halted: problem });
  }

  #showResults(): void {
    for (const result of resultsOf(this.#task)) this.transcript.add(result);
    this.onChange();
  }

  #setActivity(activity: Conversation["activity"]): void {
    this.activity = activity;
    this.onChange();
  }

  /** Replaces the work in hand. Work must check its signal after each wait, before it touches any state. */
  async #begin(activity: "loading" | "server", work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    this.suspend();
    this.#work = new AbortController();
    const { signal } = this.#work;
    this.problem = undefined;
    this.#setActivity(activity);
    try {
      await work(signal);
    } catch (error) {
      if (signal.aborted) return;
      // Leaving the page also breaks requests, and the next page must go on. So only a refusal halts.
      if (error instanceof Refusal) this.#halt({ code: error.code, message: error.message });
      else this.problem = { code: "connection", message: messageOf(error) };
    }
    if (!signal.aborted) this.#setActivity(undefined);
  }

  /** Shows the stored thread, waits for any run in it, and goes on with what that left to do. */
  async #catchUp(signal: AbortSignal, retrying = false): Promise<void> {
    const stored = await this.#follow(signal);
    const known = this.#task;
    const task = known ?? { steps: {} };
    const unsent = task.message && !this.transcript.has(task.message.id) ? task.message : undefined;
    for (const id of Object.keys(task.steps)) if (!stored.pending.includes(id)) delete task.steps[id];
    this.#showResults();
    if (unsent) this.transcript.add({ role: "user", ...unsent });

    const waiting = isWaiting(stored);
    const plannedHere = known && stored.pending.every((id) => known.pending?.includes(id) ?? true);
    if (task.halted) {
      this.problem = task.halted;
    } else if (unsent || (retrying && !waiting && (stored.ended || !this.#answered))) {
      await this.#drive(task, signal);
    } else if (waiting && (plannedHere || stored.interrupts.length)) {
      await this.#drive(task, signal, stored);
    } else {
      // Calls that another tab planned may have run there, so they are never run here.
      const cutShort = waiting || (known && !this.#answered);
      this.problem = stored.ended ?? (cutShort ? { code: "unfinished", message: "" } : undefined);
      this.#setTask(undefined);
    }
  }

  get #answered(): boolean {
    const last = this.transcript.entries.at(-1);
    return !last || last.kind === "assistant" || (last.kind === "call" && !!this.#task?.message?.command);
  }

  async #follow(signal: AbortSignal): Promise<Thread> {
    for (;;) {
      const stored = await this.client.threads<Thread>({ action: "get", id: this.thread }, signal);
      signal.throwIfAborted();
      this.transcript = new Transcript(stored.messages);
      if (!stored.running) return stored;
      this.#setActivity("server");
      await sleep(POLL_MS, signal);
    }
  }

  async #drive(task: Task, signal: AbortSignal, left?: Waiting): Promise<void> {
    const scope: RunScope = {
      chat: this.chat,
      client: this.client,
      page: this.page,
      thread: this.thread ?? "",
      transcript: this.transcript,
      task: this.#setTask(task),
      signal,
      stopped: this.#stopping,
      save: () => this.memory.update(),
      ask: (callId, card) => this.#ask(callId, card, signal),
      report: (activity) => this.#setActivity(activity),
    };
    await drive(scope, left);
    this.#setTask(undefined);
  }

  async #ask(callId: string | undefined, card: Confirmation, signal: AbortSignal): Promise<Decision> {
    const decision = await abortable<Decision>(signal, (answer) => {
      this.question = { callId, card, answer };
      this.onChange();
    });
    this.question = undefined;
    this.transcript.updateCall(callId, { decision, summary: card.message });
    this.onChange();
    return decision;
  }
}

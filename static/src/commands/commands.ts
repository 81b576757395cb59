/** Slash commands: completion as they are typed, from the models that this user may read. */
import type { Command, ModelSummary } from "../chat/protocol";
import type { View } from "../chat/view/context";
import { COMMANDS, parseCommand } from "./parse";

const MOST_SUGGESTIONS = 7;
const FUNCTIONS = ["count()", "sum(", "avg(", "min(", "max(", "count_distinct(", "by "];
const BUCKETS = ["day(", "week(", "month(", "quarter(", "year("];
const ORDERED = ["gt", "gte", "lt", "lte", "range"];
const LOOKUPS: Record<string, string[]> = {
  text: ["icontains", "iexact", "startswith"],
  integer: ORDERED,
  decimal: ORDERED,
  float: ORDERED,
  date: [...ORDERED, "year", "month"],
  datetime: [...ORDERED, "date", "year", "month"],
};

export interface Suggestion {
  label: string;
  detail: string;
  /** The whole input once it is accepted. */
  text: string;
}

/** What to insert, and a few words about it. */
type Candidate = [insert: string, detail?: string];

export class Commands {
  #models?: Promise<ModelSummary[]>;

  constructor(private readonly view: View) {}

  parse(text: string): Command {
    return parseCommand(text, this.view.t);
  }

  async suggest(text: string): Promise<Suggestion[]> {
    const [first = "", ...words] = text.split(/\s+/);
    const word = words.at(-1);
    if (word === undefined) {
      return offer(
        text,
        first,
        Object.entries(COMMANDS).map(([name, { usage }]) => [`/${name} `, usage]),
      );
    }
    const name = first.slice(1).toLowerCase();
    if (!Object.hasOwn(COMMANDS, name)) return [];
    const models = await this.#loadModels();
    if (words.length === 1)
      return offer(
        text,
        word,
        models.map(({ model, label }) => [`${model} `, label]),
      );
    const model = findModel(models, words[0]);
    if (!model || name === "search" || name === "schema") return [];

    const options = COMMANDS[name]?.options ?? [];
    const [, key = "", value] = /^(\w+)!?=(?:.*,)?(.*)$/.exec(word) ?? [];
    if (value !== undefined && !options.includes(key) && !value.includes("(")) {
      const field = walk(models, model, key.replace(/__in$/, "").split("__")).field;
      const choices = field?.kind === "boolean" ? [[true], [false]] : (field?.choices ?? []);
      return offer(
        text,
        value,
        choices.map(([stored, label]) => [`${quote(String(stored))} `, label as string]),
      );
    }

    const path = /\w*$/.exec(word)?.[0] ?? "";
    const steps = path.split("__");
    const typed = steps.pop() ?? "";
    const grouping = name === "aggregate" && words.slice(0, -1).includes("by");
    const ending = word.includes("(") ? ") " : word !== path ? "" : grouping ? " " : "=";
    const { field, target } = walk(models, model, steps);
    const candidates: Candidate[] = (target?.fields ?? []).map((f) => [f.name + ending, f.model ?? f.kind]);
    if (field && ending === "=") {
      candidates.push(
        ...[...(LOOKUPS[field.kind] ?? []), "in", "isnull"].map((lookup): Candidate => [`${lookup}=`]),
      );
    }
    if (word === typed) {
      if (name === "aggregate" && !grouping) candidates.unshift(...FUNCTIONS.map((f): Candidate => [f]));
      candidates.push(
        ...[...(grouping ? BUCKETS : []), ...options.map((o) => `${o}=`)].map((f): Candidate => [f]),
      );
    }
    return offer(text, typed, candidates);
  }

  /** Without the list there is no completion, but commands still run, and report what is wrong. */
  #loadModels(): Promise<ModelSummary[]> {
    this.#models ??= this.view.client.threads<{ models: ModelSummary[] }>({ action: "models" }).then(
      ({ models }) => models,
      () => {
        this.#models = undefined;
        return [];
      },
    );
    return this.#models;
  }
}

/** The candidates that hold what has been typed, with those that start with it first. */
function offer(text: string, typed: string, candidates: Candidate[]): Suggestion[] {
  const wanted = typed.toLowerCase();
  const rank = ([insert]: Candidate) =>
    [insert, insert.replace(/^.*\./, "")].some((name) => name.toLowerCase().startsWith(wanted)) ? 0 : 1;
  return candidates
    .filter(([insert]) => insert.toLowerCase().includes(wanted))
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, MOST_SUGGESTIONS)
    .map(([insert, detail = ""]) => ({
      label: insert.trim(),
      detail,
      text: text.slice(0, text.length - typed.length) + insert,
    }));
}

function findModel(models: ModelSummary[], name = ""): ModelSummary | undefined {
  return models.find(({ model }) => `.${model}`.toLowerCase().endsWith(`.${name.toLowerCase()}`));
}

/** The field at the end of a path, and the model that it leads to, if any. */
function walk(models: ModelSummary[], from: ModelSummary, steps: string[]) {
  let target: ModelSummary | undefined = from;
  let field: ModelSummary["fields"][number] | undefined;
  for (const step of steps) {
    field = target?.fields.find(({ name }) => name === step);
    target = findModel(models, field?.model);
  }
  return { field, target };
}

function quote(value: string): string {
  return /^[\w.-]+$/.test(value) ? value : `"${value}"`;
}

/** Decides what the model must not see, or test a guess against. */

import { normalise } from "./choices";
import { captionOf, controlOfError, one } from "./dom";

export interface SecretRules {
  words: string[];
  visible: string[];
  /** By model: the names of its secret fields, and their labels. */
  fields: Record<string, string[]>;
  labels: Record<string, string[]>;
  /** Models whose search box looks in a secret field. */
  searches?: string[];
  /** Names of JSON fields, whose secret keys a lookup could probe. */
  json?: string[];
}

export const HIDDEN = "[hidden]";

const WORD = /\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}]+|\p{N}+/gu;
const AFTER_KEY = /(?<="([^"]*)"|'([^']*)')\s*:\s*/g;
const JSON_TOKEN = /"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?|./gs;
const PASSWORD_INPUT = "[type=password],[autocomplete*=password],[x-bind\\:type*=password]";

export class Secrets {
  constructor(
    private readonly rules: SecretRules,
    private readonly model?: string,
    private readonly inlines: Record<string, string> = {},
  ) {}

  /** Whether an element is, or is the box around, a secret field or column. */
  hides(element: Element): boolean {
    if (element.matches(".errorlist")) {
      const control = controlOfError(element);
      return !!control && this.hidesControl(control);
    }
    const prefix = element.closest("[data-inline-type]")?.id.replace(/-group$/, "");
    const model = prefix ? this.inlines[prefix] : this.model;
    if (element.matches("input,select,textarea")) {
      const name = element.getAttribute("name") ?? element.id;
      if (element.closest("form[method=get i]")) return this.hidesParameter(name, model);
      return (
        element.matches(PASSWORD_INPUT) ||
        this.hidesPath(name.replace(/^.*-(?=\d)\d+-|_(\d|old)$|-clear$/g, ""), model)
      );
    }
    // A hand-written page may show a field as a caption and then its value.
    if (
      element.previousElementSibling?.matches("th:not([scope=col]),dt,label") &&
      this.hidesLabel(captionOf(element.previousElementSibling), model)
    ) {
      return true;
    }
    const names = [...element.classList].flatMap((name) => /^(?:field|column)-(.+)/.exec(name)?.[1] ?? []);
    // A row of several fields has all their classes, and a box for each.
    if (!names.length || one(element, ".fieldBox,.field-line")) return false;
    return names.some((name) => {
      const heading = element.matches("td,th")
        ? one(element.closest("table"), `.column-${CSS.escape(name)} :is(.text,span)`)
        : one(element, "legend,label");
      return this.hidesPath(name, model) || this.hidesLabel(captionOf(heading), model);
    });
  }

  hidesControl(control: Element | null): boolean {
    return !!control && (this.hides(control) || this.hidesControl(control.parentElement));
  }

  hidesLabel(label: string, model = this.model): boolean {
    return listed(this.rules.labels, model).some((secret) => normalise(secret) === normalise(label));
  }

  /** Whether a changelist's query parameter would tell something of a secret. */
  hidesParameter(name: string, model: string | undefined): boolean {
    const { searches = [], json = [] } = this.rules;
    if (name === "q") return model ? searches.includes(model) : searches.length > 0;
    // `has_key` and its kin are lookups, but only of JSON fields, which are refused anyway.
    return name.split("__").some((step) => json.includes(step)) || this.hidesPath(name, model);
  }

  hasSecretFields = (model: string | undefined) => listed(this.rules.fields, model).length > 0;

  redactUrl(url: string): string {
    return url.replace(/([?&])([^=&]+)=([^&#]*)/g, (whole, mark, name, value) =>
      this.hidesParameter(name, this.model) ||
      parameterNames(value).some((inner) => this.hidesParameter(inner, this.model))
        ? `${mark}${name}=${HIDDEN}`
        : whole,
    );
  }

  /** Hides the values of secret keys. It scans text, as a page may show JSON cut short, or a Python dict. */
  redactJson(text: string): string {
    let result = "";
    let done = 0;
    for (const match of text.matchAll(AFTER_KEY)) {
      if (match.index < done || !this.hasSecretWord(match[1] ?? match[2] ?? "")) continue;
      let end = match.index + match[0].length;
      result += `${text.slice(done, end)}"${HIDDEN}"`;
      let depth = 0;
      for (const [token] of text.slice(end).matchAll(JSON_TOKEN)) {
        if (!depth && ",]})".includes(token)) break;
        depth += +"[{(".includes(token) - +"]})".includes(token);
        end += token.length;
      }
      done = end;
    }
    return result + text.slice(done);
  }

  private hasSecretWord(name: string): boolean {
    const { words, visible } = this.rules;
    return !visible.includes(name) && !!name.match(WORD)?.some((word) => words.includes(word.toLowerCase()));
  }

  /** Past its first step a path's model is unknown here, so any model's secret counts. */
  private hidesPath(path: string, model: string | undefined): boolean {
    return path.split("__").some((step, index) => {
      const secret = listed(this.rules.fields, index ? undefined : model);
      return this.hasSecretWord(step) || secret.includes(step) || secret.includes(step.replace(/_id$/, ""));
    });
  }
}

/** The names in a query string, and in any query that is encoded inside it. */
export function parameterNames(query: string): string[] {
  const decoded = query.replace(/%(?:25)*([\da-f]{2})/gi, (_, hex) =>
    String.fromCharCode(Number.parseInt(hex, 16)),
  );
  return decoded.match(/\w+(?==)/g) ?? [];
}

const listed = (byModel: Record<string, string[]>, model: string | undefined) =>
  model ? (byModel[model] ?? []) : Object.values(byModel).flat();

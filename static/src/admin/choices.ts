/** Matching what the model wrote against a list of named things. */

export interface Choice {
  value: string;
  text: string;
}

const LISTED = 20;

export const normalise = (text: string) =>
  text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/[\s_]+/g, " ")
    .trim()
    .toLowerCase();

export const scalar = (value: unknown) =>
  typeof value === "object" ? (value ? JSON.stringify(value) : "") : String(value ?? "");

/** Small models often send a list or an object as JSON text. */
export function unwrap(value: unknown): unknown {
  try {
    // Long integers are quoted first, since parsing would round them.
    const exact = (text: string) =>
      text.replace(/"(?:\\.|[^"\\])*"|-?\d[\d.e+-]*/gi, (token) => (token[0] === '"' ? token : `"${token}"`));
    return typeof value === "string" && /^\s*[[{]/.test(value) ? JSON.parse(exact(value)) : value;
  } catch {
    return value;
  }
}

export const listOf = (value: unknown) => [unwrap(value)].flat().map(scalar).filter(Boolean);

export function objectOf(value: unknown, name: string): Record<string, unknown> {
  const object = unwrap(value ?? {});
  if (typeof object !== "object" || Array.isArray(object)) throw new Error(`${name} must be an object.`);
  return object as Record<string, unknown>;
}

export function booleanOf(value: unknown): boolean {
  const word = normalise(scalar(value));
  if (/^(true|yes|on|1)$/.test(word)) return true;
  if (/^(false|no|off|0)$/.test(word)) return false;
  throw new Error(`"${scalar(value)}" is not true or false.`);
}

/** A spelling that names one choice even where texts or values collide. */
const spell = ({ value, text }: Choice) =>
  normalise(text) === normalise(value) ? value : value ? `${text} [${value}]` : text;

export function listSome(names: string[]): string {
  const more = names.length - LISTED;
  return names.slice(0, LISTED).join("; ") + (more > 0 ? `; and ${more} more` : "") || "none";
}

/** The choices that `wanted` names, by value or text; case and accents count only to break a tie. */
export function matching<T extends Choice>(choices: T[], wanted: string): T[] {
  const exact = choices.filter((choice) =>
    [choice.value, choice.text, `${choice.text} [${choice.value}]`].includes(wanted),
  );
  const loose = normalise(wanted);
  return exact.length
    ? exact
    : choices.filter((choice) => [choice.value, choice.text].map(normalise).includes(loose));
}

/** The one choice that `wanted` names. Otherwise the error lists the likeliest. */
export function pick<T extends Choice>(
  choices: T[],
  wanted: string,
  noun: string,
  found = matching(choices, wanted),
): T {
  if (found.length > 1) {
    throw new Error(
      `"${wanted}" is ambiguous. Give one of: ${listSome(found.map(({ text, value }) => `${text} [${value}]`))}`,
    );
  }
  if (found[0]) return found[0];
  const pairs = [...normalise(wanted).matchAll(/(?=(..))/g)].map(([, pair = ""]) => pair);
  const likeness = (name: string) => pairs.filter((pair) => normalise(name).includes(pair)).length;
  const names = choices.map(spell).sort((first, second) => likeness(second) - likeness(first));
  throw new Error(`No ${noun} "${wanted}". Valid: ${listSome(names)}`);
}

/** JSON in which an integer past 2^53 stays exact. */

const TOKENS = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
// Carries such an integer through the built-in parser as a string. No data can guess it.
const MARK = newId();

export function parseExact(text: string, large: (digits: string) => unknown = BigInt): unknown {
  if (!/\d{16}/.test(text)) return JSON.parse(text);
  const marked = text.replace(TOKENS, (token) =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${MARK}${token}"` : token,
  );
  return JSON.parse(marked, (_, value) =>
    typeof value === "string" && value.startsWith(MARK) ? large(value.slice(MARK.length)) : value,
  );
}

export function stringifyExact(value: unknown, indent?: number): string {
  const text = JSON.stringify(value ?? null, (_, v) => (typeof v === "bigint" ? MARK + v : v), indent);
  return text.replace(new RegExp(`"${MARK}(-?\\d+)"`, "g"), "$1");
}

/** A result or a model's arguments need not be JSON: `user declined` is not. */
export function parseOrText(text: string): unknown {
  try {
    return parseExact(text);
  } catch {
    return text;
  }
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** crypto.randomUUID is missing on plain-HTTP sites. */
export function newId(): string {
  return Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join("");
}

/** Leaving the page: what to ask first, and going. */

import type { Confirmation, RunningCall } from "../chat/api";
import { personsEdits } from "./changes";
import type { Page } from "./page";
import { routeOf } from "./urls";

/** A download, or a "Leave site?" that was answered no, never unloads the page and fires no event. */
const PATIENCE_MILLISECONDS = 20_000;

const ORDER: Confirmation["kind"][] = ["edit", "commit", "always"];

/** Adds to `card` a warning that the person's own edits will be lost, if they will. */
export async function withLostEdits(page: Page, card?: Confirmation): Promise<Confirmation | undefined> {
  const edits = page.hidden ? [] : await personsEdits(page).catch(() => [{ text: page.record }]);
  if (!edits.length) return card;
  const warning = page.t("Your unsaved edits will be lost: {fields}.", {
    fields: edits.map(({ text }) => text).join(", "),
  });
  return {
    ...card,
    kind: ORDER[Math.max(1, ORDER.indexOf(card?.kind ?? "edit"))] ?? "always",
    message: `${card?.message ?? page.t("Leave {record}?", { record: page.record })} ${warning}`,
  };
}

/** The card for a URL that is not this site's, if it is not. "View on site" may redirect anywhere. */
export function offSiteCard(page: Page, url: URL): Confirmation | undefined {
  if (url.origin === location.origin && !url.pathname.startsWith(`${page.adminBase}r/`)) return;
  const message =
    url.protocol === "javascript:"
      ? page.t("Run this link's script?")
      : page.t("Leave the admin for this address?");
  return { kind: "always", message, url: url.href };
}

export function leavingCard(page: Page, url: URL, card?: Confirmation): Promise<Confirmation | undefined> {
  const unknown: Confirmation = {
    kind: "commit",
    message: card?.message ?? page.t("Open this address?"),
    url: url.href,
  };
  return withLostEdits(page, offSiteCard(page, url) ?? (routeOf(page, url) ? card : unknown));
}

/** Runs `leave`, and returns once the page has gone. */
export function depart(call: RunningCall, leave: () => void, note?: unknown): Promise<void> {
  call.signal.throwIfAborted();
  call.navigating(note);
  leave();
  return new Promise((resolve, reject) => {
    const stayed =
      "It was sent, but no new page came: it may be a download, or still at work. Do not repeat it; ask the person.";
    const timer = setTimeout(() => reject(new Error(stayed)), PATIENCE_MILLISECONDS);
    addEventListener("pagehide", () => resolve(clearTimeout(timer)), { once: true });
  });
}

export async function goTo(page: Page, url: URL, call: RunningCall): Promise<void> {
  // An error page has no sidebar to carry the task on.
  if (routeOf(page, url)) {
    const response = await fetch(url, { method: "HEAD", signal: call.signal });
    const landed = new URL(response.url);
    if (response.status === 400 || landed.searchParams.has("e"))
      throw new Error("The admin does not accept those filters.");
    if (response.status >= 400 && response.status !== 405)
      throw new Error(`The admin refused that page (HTTP ${response.status}).`);
    if (landed.pathname === page.adminBase && url.pathname !== page.adminBase)
      throw new Error("No such record, or not one that this user may see.");
  }
  // A change of fragment alone would not load a page.
  const isHere = url.href.split("#")[0] === location.href.split("#")[0];
  return depart(call, () => location.assign(isHere ? url.href.replace(/#.*/, "") : url));
}

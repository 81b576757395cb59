/** A click asks and behaves as what it would do: submit a form, follow a link, or run the page's script. */

import type { Confirmation, RunningCall } from "../chat/api";
import { pace, spotlight } from "./animation";
import { asAgent } from "./changes";
import { BUTTONS, CONTROLS, sleep } from "./dom";
import { nameOf } from "./elements";
import { leavingCard, offSiteCard } from "./leaving";
import type { Page } from "./page";
import { isSubmitButton, submit, submitCard } from "./submitting";
import type { View } from "./view";

export interface Click {
  target: HTMLElement;
  label: string;
  /** Where it leads, if it is a link off this page. */
  url?: URL;
}

// The admin's own controls, which change nothing that is saved.
const HARMLESS =
  "summary,.add-row,.add-row a,.inline-deletelink,.delete-template,.collapse-toggle,nav a[x-on\\:click^=active],.action-select,#action-toggle";

export function planClick(page: Page, view: View, element: HTMLElement): Click {
  const clicked = view.original(element);
  // A click on a button's icon, or on a label, is a click on that button or control.
  const around = clicked.closest<HTMLElement>(`${BUTTONS},${CONTROLS},input[type=image],label`) ?? clicked;
  const target = (around instanceof HTMLLabelElement && around.control) || around;
  if (!target.isConnected || page.secrets.hidesControl(target)) throw new Error("That is secret.");
  if (target.matches(":disabled")) throw new Error("That is disabled.");
  if (target.matches("[data-popup],.related-lookup"))
    throw new Error("That opens a window that you cannot work in. Use open_changeform.");
  const href = target.matches("a") ? target.getAttribute("href") : null;
  return {
    target,
    label: nameOf(element) || element.localName,
    url: href && href[0] !== "#" ? new URL(href, location.href) : undefined,
  };
}

export async function clickCard(
  page: Page,
  { target, label, url }: Click,
): Promise<Confirmation | undefined> {
  if (isSubmitButton(target)) return submitCard(page, target);
  const message = page.t("Press “{button}” on {record}?", { button: label, record: page.record });
  if (url?.protocol === "javascript:") return offSiteCard(page, url);
  if (url) return leavingCard(page, url, { kind: "edit", message });
  return { kind: target.matches(HARMLESS) ? "edit" : "commit", message };
}

export async function click(page: Page, { target, label, url }: Click, call: RunningCall): Promise<unknown> {
  if (isSubmitButton(target)) return submit(page, target, call);
  await spotlight(target, pace(1)());
  call.signal.throwIfAborted();

  // A script may send the page anywhere. Where the browser allows it, that is held to the card's promise.
  let blocked: string | undefined;
  const { navigation } = window as { navigation?: EventTarget };
  const checkDestination = (event: Event) => {
    const destination = new URL((event as Event & { destination: { url: string } }).destination.url);
    if (destination.origin === location.origin || destination.href === url?.href) return;
    event.preventDefault();
    blocked = destination.href;
  };
  navigation?.addEventListener("navigate", checkDestination);
  await asAgent(page, async () => {
    target.click();
    await sleep(150);
  });
  navigation?.removeEventListener("navigate", checkDestination);

  if (blocked)
    throw new Error(
      `That leaves the admin for ${page.secrets.redactUrl(blocked)}. navigate_to can ask the person.`,
    );
  return {
    clicked: label,
    checked: target.matches("[type=checkbox],[type=radio]") ? target.matches(":checked") : undefined,
  };
}

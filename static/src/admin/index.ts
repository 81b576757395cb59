/** Plugs the Django admin into the generic chat, through the same API that a site uses for its own tools. */

import type { Chat } from "../chat/api";
import { resumeEdits } from "./changes";
import { fetchSite, grantKeeper } from "./credentials";
import { describePage, type Page, pageKind, saveFailed } from "./page";
import { contextOf, startersOf } from "./prompts";
import { arrivalState } from "./state";
import type { SubmitNote } from "./submitting";
import { formTools } from "./tools/form";
import { genericTools } from "./tools/generic";
import { listTools } from "./tools/list";
import { navigationTools } from "./tools/navigation";

const UNAVAILABLE = "Page tools are off, because the site's list of secret fields did not load.";

export async function installAdmin(chat: Chat): Promise<void> {
  if (chat.dataset.grantUrl) chat.credentials ??= grantKeeper(chat);
  if (!chat.dataset.pageUrl) return;

  // Without the site's answer there is no `Page`, and so no tool. Each later use tries again.
  let loading: Promise<Page | undefined> | undefined;
  const load = () => {
    loading ??= loadPage(chat).catch(() => (loading = undefined));
    return loading;
  };
  const state = async () => {
    const page = await load();
    return page ? arrivalState(page) : { note: UNAVAILABLE };
  };

  // An intermediate page and a failed save both keep the URL that they came from.
  chat.pageId ??= () => [location.pathname + location.search, pageKind(), saveFailed()].join();
  chat.pageState ??= state;
  chat.navigationResult ??= async ({ note }) => {
    const page = await load();
    if (!page || !note || !saveFailed()) return state();
    resumeEdits(page, (note as SubmitNote).personsFields);
    return { error: "Not saved. Correct the errors, then submit again.", ...arrivalState(page) };
  };
  chat.use({
    async tools() {
      const page = await load();
      if (!page) return [];
      return [navigationTools, ...(page.hidden ? [] : [genericTools, formTools, listTools])].flatMap(
        (family) => family(page),
      );
    },
    async context() {
      const page = await load();
      return page ? contextOf(page) : [{ description: "Open page", value: UNAVAILABLE }];
    },
    async starters() {
      const page = await load();
      return page ? startersOf(page) : [];
    },
  });
  await load();
}

async function loadPage(chat: Chat): Promise<Page> {
  const site = await fetchSite(chat);
  chat.strings = { ...site.strings, ...chat.strings };
  return describePage(chat, site);
}

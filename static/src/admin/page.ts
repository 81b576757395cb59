import type { Chat } from "../chat/api";
import type { Choice } from "./choices";
import { one } from "./dom";
import { type SecretRules, Secrets } from "./secrets";

export interface Route {
  id: string;
  url: string;
  label: string;
  model?: string;
}

/** What the companion's `page/` view answers. */
export interface Site {
  routes: Route[];
  secrets: SecretRules;
  /** For each model, the model behind each inline's prefix. */
  inlines: Record<string, Record<string, string>>;
  starters: { text: string; model?: string; view?: string }[];
  strings: Record<string, string>;
  user?: string;
  csrf_token?: string;
}

/** The element's `data-page`. */
export interface PageFacts {
  view?: string;
  model?: string;
  pk?: string;
  label?: string;
  /** On an add page, what the model calls one record. */
  name?: string;
}

/** Everything that one sidebar's tools know. There is none until the site has said what is secret. */
export interface Page {
  t: Chat["t"];
  site: Site;
  facts: PageFacts;
  secrets: Secrets;
  adminBase: string;
  /** The open record or list, in words. */
  record: string;
  /** The model has no route, as when its key is secret, so nothing on this page may be read. */
  hidden: boolean;
  /** The value that the agent last left in each field. Any other unsaved value is the person's. */
  agentValues: Map<string, string>;
  /** Choices of autocompletes that the server has given. */
  lookedUp: Map<string, Choice>;
  /** This form fetched afresh, which holds the saved values. */
  savedForm?: Element;
}

export function describePage(chat: Chat, site: Site): Page {
  const facts: PageFacts = JSON.parse(chat.dataset.page ?? "{}");
  const model = facts.model ?? "";
  return {
    t: (text, values) => chat.t(text, values),
    site,
    facts,
    secrets: new Secrets(site.secrets, facts.model, site.inlines[model]),
    adminBase: chat.dataset.adminBase ?? "/",
    record: nameRecord(chat, site, facts),
    hidden: !!model && !site.routes.some((route) => route.model === model),
    agentValues: new Map(),
    lookedUp: new Map(),
  };
}

function nameRecord(chat: Chat, site: Site, { view, model, label, name }: PageFacts): string {
  if (view === "add") return chat.t("the new {name}", { name });
  const list = pageKind() === "list" && site.routes.find(({ id }) => id === `${model}.changelist`)?.label;
  return label || list || `“${document.title.replace(/ \| [^|]*$/, "")}”`;
}

const CHANGELIST = "#changelist-form";
const CHANGE_FORM = ".change-form #content form[id$=_form]";

export const mainForm = (root: ParentNode = document) =>
  one<HTMLFormElement>(root, CHANGE_FORM) ??
  one<HTMLFormElement>(root, CHANGELIST) ??
  one<HTMLFormElement>(root, "#content form[method=post i]");

/** Judged from the markup, since an action's intermediate page has its changelist's URL. */
export function pageKind(): "form" | "list" | "question" | "other" {
  if (one(document, CHANGE_FORM)) return "form";
  if (one(document, CHANGELIST)) return "list";
  return mainForm() ? "question" : "other";
}

export const saveFailed = () => !!one(document, "p.errornote");

import type { Chat, Context, NavigatedCall, PageTool, Plugin } from "./api";
import type { TabMemory } from "./memory";

/** The page as the plug-ins and hooks describe it, with the defaults that api.ts promises. */
export class Page {
  constructor(
    private readonly chat: Chat,
    private readonly plugins: Set<Plugin>,
    private readonly memory: TabMemory,
  ) {}

  id(): string {
    return this.chat.pageId?.() ?? location.pathname + location.search;
  }

  async state(): Promise<unknown> {
    return this.chat.pageState?.() ?? { url: location.href, title: document.title };
  }

  async navigationResult(call: NavigatedCall): Promise<unknown> {
    return this.chat.navigationResult?.(call) ?? this.state();
  }

  /** Of two tools with one name, the one added first is kept: a site's own before the admin's. */
  async tools(): Promise<PageTool[]> {
    const all = await this.#gather((plugin) => plugin.tools?.());
    const tools = all.filter((tool) => all.find(({ name }) => name === tool.name) === tool);
    const titles = Object.fromEntries(tools.map(({ name, parameters }) => [name, parameters["x-summary"]]));
    this.memory.update({ titles: { ...this.memory.state.titles, ...titles } });
    return tools;
  }

  context(): Promise<Context[]> {
    return this.#gather((plugin) => plugin.context?.());
  }

  async starters(): Promise<string[]> {
    return [...new Set(await this.#gather((plugin) => plugin.starters?.()))];
  }

  async #gather<T>(ask: (plugin: Plugin) => T[] | Promise<T[]> | undefined): Promise<T[]> {
    return (await Promise.all([...this.plugins].map(ask))).flatMap((items) => items ?? []);
  }
}

/** Widgets and a site's own plug-ins may be set up as late as `load`. */
export function pageLoaded(): Promise<unknown> {
  return new Promise((resolve) => {
    if (document.readyState === "complete") resolve(undefined);
    else addEventListener("load", () => setTimeout(resolve), { once: true });
  });
}

export function sleep(milliseconds: number, signal: AbortSignal): Promise<void> {
  return abortable(signal, (resolve) => setTimeout(resolve, milliseconds));
}

export function abortable<T = void>(signal: AbortSignal, begin: (resolve: (value: T) => void) => void) {
  return new Promise<T>((resolve, reject) => {
    signal.throwIfAborted();
    signal.addEventListener("abort", () => reject(signal.reason), { once: true });
    begin(resolve);
  });
}

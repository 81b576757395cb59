import type { Task } from "./task";

interface State {
  user: string;
  open?: boolean;
  thread?: string;
  draft?: string;
  /** The `x-summary` of each page tool seen, for calls that were made on other pages. */
  titles?: Record<string, string | undefined>;
  /** Unfinished work, by thread. */
  tasks: Record<string, Task>;
}

/** What one element remembers across page loads in this tab. Another user starts with none of it. */
export class TabMemory {
  state!: State;
  private readonly key: string;

  constructor(
    element: string,
    private readonly user: () => string,
  ) {
    this.key = `ag-ui-chat:${element}`;
    this.read();
  }

  read(): void {
    const stored: State | null = JSON.parse(sessionStorage.getItem(this.key) ?? "null");
    if (stored?.user === this.user()) this.state = stored;
    else this.clear();
  }

  clear(): void {
    this.state = { user: this.user(), tasks: {} };
    sessionStorage.removeItem(this.key);
  }

  /** Also saves changes that were made in place. */
  update(changes: Partial<State> = {}): void {
    sessionStorage.setItem(this.key, JSON.stringify(Object.assign(this.state, changes)));
  }
}

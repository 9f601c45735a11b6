// What the shell asks of a screen.

/** The part of the address after `?`. */
export type Query = Record<string, string | undefined>;

/** Why a screen loads: a new address, a change made in this tab, or one made elsewhere. */
export type Cause = "address" | "change" | "elsewhere";

export interface Load {
  query: Query;
  cause: Cause;
  /** Aborted when a newer load starts. */
  signal: AbortSignal;
}

export interface Shortcut {
  /** As in `KeyboardEvent.key`, with letters in lower case. */
  key: string;
  does: string;
  run(): unknown;
}

export interface Screen {
  /** Always shown, so that a filter that was refused can be changed. */
  head: HTMLElement;
  /** Shown once `load` has succeeded. */
  body: HTMLElement;
  load(load: Load): Promise<void>;
  shortcuts?: Shortcut[];
  close?(): void;
}

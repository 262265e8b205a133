// What the page and its workers say to each other.

/** A call of the module, as `src/calls.rs` takes it. */
export type Words = (string | number)[];

export interface Shelf {
  /** By path. */
  blobs: Map<string, Blob>;
  /** A path that starts with one of these hosts is fetched from its origin. */
  origins: Map<string, string>;
}

export type Request =
  | { kind: "canvas"; canvas: OffscreenCanvas; width: number; height: number }
  | { kind: "lead"; module: WebAssembly.Module; shelf: Shelf; helpers: MessagePort[]; isNew: boolean }
  | { kind: "help"; module: WebAssembly.Module; shelf: Shelf; lead: MessagePort }
  | { kind: "enlist"; helpers: MessagePort[] }
  | { kind: "show"; width: number; height: number; isVisible: boolean }
  | { kind: "draw" | "view" }
  | { kind: "picture"; width: number; height: number; samples: number }
  | { kind: "call"; words: Words };

export interface Answers {
  error?: string;
  /** These three are lists of `name=value`. */
  facts?: string[];
  sorted?: string[];
  view?: string[];
  /** The milliseconds until the picture changes, or -1; and the size at which the land was drawn. */
  drawn?: string[];
  /** That the call took. */
  milliseconds?: number;
  frames?: number;
  blob?: Blob;
}

export type Report =
  | { kind: "answer"; id: number; answers: Answers }
  | { kind: "reading"; text: string; share: number }
  | { kind: "note" | "warning" | "error" | "printed" | "row" | "panic" | "trap"; text: string };

import { perThread } from "../core/thread.ts";

/** What `transfer` and `remote` have marked on this thread. Every copy of the package reads it. */
export interface Marks {
  /** How many transfer marks no message has used up. While it is 0, the encoder looks for none. */
  count: number;
  readonly on: WeakMap<object, readonly object[]>;
  /** The objects that cross by reference whatever their class: remote ones, and stubs. Made with the first of them. */
  remotes?: WeakMap<object, unknown>;
}

export const marks: () => Marks = /* @__PURE__ */ perThread("marks.1", () => ({ count: 0, on: new WeakMap() }));

import { check, ofType, type Rule } from "../core/options.ts";
import { soon } from "../core/platform.ts";
import { perThread } from "../core/thread.ts";
import { isRemote } from "./remote-state.ts";
import type { AnyStub, RemoteObject } from "./types.ts";

/** A link's record of a value that it has lent or received. Other copies of the package read these two fields. */
export interface Releasable {
  /** Only for a value that was received. */
  isReleased?: boolean;
  onRelease?: Array<() => void>;
}

/** For each value that a link has lent or made, how to release one delivery on each such link. */
export const releasers: () => WeakMap<object, Map<Releasable, () => void>> = /* @__PURE__ */ perThread(
  "releasers.1",
  () => new WeakMap(),
);

export function addReleaser(value: object, entry: Releasable, releaseOne: () => void): void {
  releasers().set(value, (releasers().get(value) ?? new Map()).set(entry, releaseOne));
}

/** Undoes one delivery of a value on each link. It does nothing for a value that no link knows. */
export function releaseDelivery(value: object): void {
  for (const releaseOne of releasers().get(value)?.values() ?? []) releaseOne();
}

const HANDLE: Rule = ["a callback or a stub", (value) => typeof value === "function" || isRemote(value)];

/** Frees a stub early. Pass the stub that arrived, or the object that was sent. Each call undoes one delivery. */
export function release(stub: AnyStub | RemoteObject<object>): void;
/**
 * Frees a callback early, without waiting for the garbage collector. Pass the callback that arrived, or the function
 * that was sent. Each call undoes one delivery, so other holders of the same callback are safe. Once all are undone,
 * calling it rejects with `CLOSED`.
 */
export function release(callback: (...args: never[]) => unknown): void;
export function release(handle: object): void {
  check("What to release", handle, HANDLE);
  releaseDelivery(handle);
}

/**
 * Calls back once, when a callback or stub that was received can no longer be called: either end has released it, or
 * its link has ended. For a function or object of this thread's own it never does, so handlers also work as plain
 * functions.
 *
 * @example
 * import { expose, onRelease } from "stretto";
 * const listeners = new Set<() => void>();
 * expose({
 *   watch(listener: () => void) {
 *     listeners.add(listener);
 *     onRelease(listener, () => listeners.delete(listener));
 *   },
 * });
 */
export function onRelease(handle: object, callback: () => unknown): void {
  check("What to watch", handle, ["a callback or a stub", (value) => Object(value) === value]);
  check("The function to call", callback, ofType("function"));
  const report = (): void => {
    try {
      callback();
    } catch (error) {
      console.error("Stretto: an onRelease callback failed.", error);
    }
  };
  // A callback or stub that is passed on has a record for each further link. The first record is always that of the
  // link that received it, since that link created it.
  const [entry] = releasers().get(handle)?.keys() ?? [];
  if (entry?.isReleased) soon(report);
  else if (entry?.isReleased === false) {
    entry.onRelease ??= [];
    entry.onRelease.push(report);
  }
}

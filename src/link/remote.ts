// The owner's half of remote objects: the mark, and the disposal of a marked object.
import { badOption } from "../core/options.ts";
import { ASYNC_DISPOSE, DISPOSE } from "../core/platform.ts";
import { perThread } from "../core/thread.ts";
import { findRemoteMethod, isOnPath } from "./remote-members.ts";
import { type Callable, isRemote, type LetGo, markRemote, originOf, remoteState } from "./remote-state.ts";
import type { RemoteObject } from "./types.ts";

/**
 * Marks an object, for good, to cross links by reference, and returns it. The other end gets a stub on which it can call
 * the object's methods, inherited ones too. As a field of the API, it is reached by a path: `link.call.todos.add()`.
 * Its `Symbol.dispose` runs once the last stub has been released.
 *
 * @example
 * import { expose, remote } from "stretto";
 * expose({ names: remote(new Set<string>()), createList: () => remote([1, 2, 3]) });
 */
export function remote<T extends object>(object: T): RemoteObject<T> {
  if (Object(object) !== object) throw badOption(`remote() takes an object, not ${String(object)}.`);
  const state = remoteState();
  state.findMethod ??= findRemoteMethod;
  state.retain ??= holdRemote;
  if (!isRemote(object)) markRemote(object);
  return object as RemoteObject<T>;
}

/** For each marked object that can be disposed, how many links have lent it and not had it back. */
const holders = /* @__PURE__ */ perThread("holders.1", () => new WeakMap<object, number>());

function disposerOf(object: object): Callable | undefined {
  const methods = object as Record<PropertyKey, Callable | undefined>;
  // Safari lacks the symbols, and so `[Symbol.dispose]() {}` declares a method with the name "undefined".
  return methods[DISPOSE] ?? methods[ASYNC_DISPOSE] ?? (Symbol.dispose ? undefined : methods.undefined);
}

function holdRemote(object: object, exposed: object | undefined): LetGo {
  const counts = holders();
  // Disposing a stub that is only passed on would take it from the code that received it.
  const dispose = !originOf(object) && disposerOf(object);
  if (!dispose) return () => {};
  const addHolders = (count: number): number => {
    counts.set(object, (counts.get(object) ?? 0) + count);
    return counts.get(object) as number;
  };
  addHolders(1);
  return async (wasSent = true) => {
    if (addHolders(-1) > 0 || !wasSent) return;
    // The link may be in the middle of a frame. It can also send the object again before this goes on.
    await undefined;
    if (counts.get(object) !== 0 || (exposed && isOnPath(exposed, object))) return;
    counts.delete(object);
    try {
      await dispose.call(object);
    } catch (error) {
      console.error("Stretto: disposing a remote object failed.", error);
    }
  };
}

import { badOption } from "../core/options.ts";
import { holdForCall, retain } from "./disposal.ts";
import { findRemoteMethod } from "./remote-members.ts";
import { isRemote, markRemote, remoteState } from "./remote-state.ts";
import type { RemoteObject } from "./types.ts";

/**
 * Marks an object, for good, to cross links by reference, and returns it. The other end gets a stub on which it can
 * call the object's methods, inherited ones too. As a field of the API, it is reached by a path:
 * `link.call.todos.add()`.
 *
 * Its `Symbol.dispose` runs once the last stub has been released, after the calls that use it and are not aborted. It
 * does not if the object was never delivered, or while a path leads to it. Arrays are not searched for such paths,
 * and an object of over 1,000 fields only once. A thread frees the memory of released stubs when it next yields.
 *
 * @example
 * import { expose, remote } from "stretto";
 * expose({ names: remote(new Set<string>()), createList: () => remote([1, 2, 3]) });
 */
export function remote<T extends object>(object: T): RemoteObject<T> {
  if (Object(object) !== object) throw badOption(`remote() takes an object, not ${String(object)}.`);
  const state = remoteState();
  state.findMethod ??= findRemoteMethod;
  state.retain ??= retain;
  state.holdFor ??= holdForCall;
  if (!isRemote(object)) markRemote(object);
  return object as RemoteObject<T>;
}

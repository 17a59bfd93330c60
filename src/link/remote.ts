// The owner's half of remote objects: what a mark lets the other end reach, and when a marked object is disposed.
import { StrettoError } from "../core/errors.ts";
import { badOption } from "../core/options.ts";
import { ASYNC_DISPOSE, DISPOSE } from "../core/platform.ts";
import { perThread } from "../core/thread.ts";
import { listMethods, unknownMethod } from "./methods.ts";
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

/** Whether a prototype is that of all objects or of all functions, in any realm. */
function isUniversal(prototype: object): boolean {
  return Object.hasOwn(prototype, typeof prototype === "function" ? "caller" : "isPrototypeOf");
}

/** The next prototype whose members a mark opens, or null. */
function nextOwner(owner: object): object | null {
  const prototype = Object.getPrototypeOf(owner);
  return prototype && !isUniversal(prototype) ? prototype : null;
}

/** The value of an own or inherited member. It runs no getter, and so gives undefined for one. */
function memberOf(object: object, name: string): unknown {
  if (name === "constructor") return undefined;
  for (let owner: object | null = object; owner; owner = nextOwner(owner)) {
    const member = Object.getOwnPropertyDescriptor(owner, name);
    if (member) return member.value;
  }
  return undefined;
}

/** The members that `memberOf` finds, by name. */
function membersOf(object: object): Array<[string, unknown]> {
  const names: string[] = [];
  for (let owner: object | null = object; owner; owner = nextOwner(owner))
    for (const name of Object.getOwnPropertyNames(owner)) names.push(name);
  return [...new Set(names)].map((name) => [name, memberOf(object, name)]);
}

/** The paths that have been called, each cut at its first dot. Engines look such kept strings up faster than new ones. */
const cutPaths: Map<string, [field: string, rest: string]> = /* @__PURE__ */ new Map();
const MAX_CUT_PATHS = 4096;

function cutAt(path: string, dot: number): [field: string, rest: string] {
  if (cutPaths.size >= MAX_CUT_PATHS) cutPaths.clear();
  const cut: [string, string] = [path.slice(0, dot), path.slice(dot + 1)];
  cutPaths.set(path, cut);
  return cut;
}

/** Follows a path through marked fields to a method of a marked object. Throws if there is none. */
function findRemoteMethod(start: object, path: string): [receiver: object, method: Callable] {
  let object = start;
  let name = path;
  for (;;) {
    // A field may be the stub of a third thread's object, whose own thread then judges the rest.
    if (originOf(object)) return [object, (object as Record<string, Callable>)[name]];
    const dot = name.indexOf(".");
    const cut = dot < 0 ? undefined : (cutPaths.get(name) ?? cutAt(name, dot));
    const field = cut && memberOf(object, cut[0]);
    if (!cut || !isRemote(field)) break;
    object = field as object;
    name = cut[1];
  }
  const member = memberOf(object, name);
  if (isRemote(object) && typeof member === "function") return [object, member as Callable];
  if (isRemote(member)) {
    const fix = `For a method with a name that every function has, such as apply, write ["${path}.apply"]`;
    throw new StrettoError("UNKNOWN_METHOD", `"${path}" is a remote object of the other end, not a method. ${fix}.`);
  }
  const methods = isRemote(object) ? methodsOf(object) : listMethods(object);
  const fields = membersOf(object).flatMap(([field, value]) => (isRemote(value) ? `${field}.*` : []));
  const error = unknownMethod(object, name, [...methods, ...fields]);
  error.message = error.message.replace(`"${name}"`, () => `"${path}"`);
  throw error;
}

function methodsOf(object: object): string[] {
  return membersOf(object).flatMap(([name, value]) => (typeof value === "function" ? name : []));
}

/** Whether a path leads from `start` to an object. */
function isOnPath(start: object, object: object): boolean {
  const reached = new Set([start]);
  for (const each of reached) {
    if (originOf(each)) continue;
    for (const [, value] of membersOf(each)) if (isRemote(value)) reached.add(value as object);
  }
  return reached.has(object);
}

/** For each marked object that can be disposed, how many links have lent it and not had it back. */
const holders = /* @__PURE__ */ perThread("holders.1", () => new WeakMap<object, number>());

function holdRemote(object: object, exposed: object | undefined): LetGo {
  const counts = holders();
  const { [ASYNC_DISPOSE]: asyncDispose, [DISPOSE]: dispose = asyncDispose } = object as Record<symbol, Callable>;
  // Disposing a stub that is only passed on would take it from the code that received it.
  if (!dispose || originOf(object)) return () => {};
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

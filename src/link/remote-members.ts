// Which members of an object the other end can reach once `remote` has marked it.
import { StrettoError } from "../core/errors.ts";
import { MAX_METHODS, STUB_PREFIX } from "../protocol.ts";
import { listMethods, unknownMethod } from "./methods.ts";
import { type Callable, isRemote, originOf } from "./remote-state.ts";

/** Whether a prototype is that of all objects or of all functions, in any realm. */
function isUniversal(prototype: object): boolean {
  return Object.hasOwn(prototype, typeof prototype === "function" ? "caller" : "isPrototypeOf");
}

/** The next prototype whose members the other end may reach, or null. */
function nextOwner(owner: object): object | null {
  const prototype = Object.getPrototypeOf(owner);
  return prototype && !isUniversal(prototype) ? prototype : null;
}

/** The value of an own or inherited member. It runs no getter, and so gives undefined for one. */
function memberOf(object: object, name: string): unknown {
  // In an engine that lacks `Symbol.dispose`, `[Symbol.dispose]() {}` declares a method with the name "undefined".
  if (name === "constructor" || name === "undefined") return undefined;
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

/** A method with its `this`. */
type Found = [receiver: object, method: Callable];

/** One member along the path to a method, with the value that it had when the path was followed. */
interface Step {
  readonly owner: Record<string, unknown>;
  readonly name: string;
  readonly value: unknown;
}

/**
 * For each object, a cache of the paths that calls have followed from it, by target. Following a path by property
 * descriptors, so that no getter runs, costs half as much as a whole plain call. A cached path is checked by plain
 * reads, which are much cheaper.
 */
const knownWays: WeakMap<object, Map<string, { steps: Step[]; found: Found }>> = /* @__PURE__ */ new WeakMap();

function isUnchanged(steps: Step[]): boolean {
  for (let i = 0; i < steps.length; i++) if (steps[i].owner[steps[i].name] !== steps[i].value) return false;
  return true;
}

/**
 * Finds the method of a marked object that a call names, from the API or from a stub's object. Throws if there is none.
 */
export function findRemoteMethod(start: object, target: string): Found {
  const ways = knownWays.get(start);
  const known = ways?.get(target);
  if (known && isUnchanged(known.steps)) return known.found;
  const steps: Step[] = [];
  const found = follow(start, target.startsWith(STUB_PREFIX) ? target.slice(STUB_PREFIX.length) : target, steps);
  // The cache is capped: marked objects that refer to each other in a circle have endlessly many paths.
  if ((ways?.size ?? 0) < MAX_METHODS) knownWays.set(start, (ways ?? new Map()).set(target, { steps, found }));
  return found;
}

/** Follows a path through marked fields, and notes each member that it passes in `steps`. */
function follow(start: object, path: string, steps: Step[]): Found {
  let object = start;
  let rest = path;
  const pass = (name: string, value: unknown): void => void steps.push({ owner: object as never, name, value });
  for (let dot = rest.indexOf("."); dot >= 0; dot = rest.indexOf(".")) {
    const field = memberOf(object, rest.slice(0, dot));
    if (!isRemote(field)) break;
    pass(rest.slice(0, dot), field);
    object = field as object;
    rest = rest.slice(dot + 1);
    // A field may be the stub of a third thread's object. The rest of the path is then sent to that thread to follow.
    const origin = originOf(object);
    if (origin) return [object, (...args) => origin.invoke(STUB_PREFIX + rest, args)];
  }
  // For a method with a name that every function has, the caller writes `[".apply"]`. This removes that dot.
  if (rest.startsWith(".") && !memberOf(object, rest)) rest = rest.slice(1);
  const method = memberOf(object, rest);
  if (typeof method !== "function" || !isRemote(object)) throw notFound(object, rest, path);
  pass(rest, method);
  return [object, method as Callable];
}

/** The error for a `path` whose end, `name`, is no method of the object that the rest of it leads to. */
function notFound(object: object, name: string, path: string): StrettoError {
  if (isRemote(memberOf(object, name))) {
    const fix = `For a method with a name that every function has, such as apply, write ${path}[".apply"]`;
    return new StrettoError("UNKNOWN_METHOD", `"${path}" is a remote object of the other end, not a method. ${fix}.`);
  }
  const methods = isRemote(object) ? methodsOf(object) : listMethods(object);
  const fields = membersOf(object).flatMap(([field, value]) => (isRemote(value) ? `${field}.*` : []));
  const error = unknownMethod(object, name, [...methods, ...fields]);
  error.message = error.message.replace(`"${name}"`, () => `"${path}"`);
  return error;
}

function methodsOf(object: object): string[] {
  return membersOf(object).flatMap(([name, value]) => (typeof value === "function" ? name : []));
}

/**
 * An object with more own fields than this is taken for data. It is searched for marked fields once, and never again.
 */
const MAX_SEARCHED_FIELDS = 1000;
const tooLarge: WeakSet<object> = /* @__PURE__ */ new WeakSet();

/** An object, and then all the marked ones that paths through own fields lead to from it. */
export function markedFieldsOf(start: object): Set<object> {
  const reached = new Set([start]);
  for (const object of reached) {
    if (originOf(object) || tooLarge.has(object) || Array.isArray(object) || ArrayBuffer.isView(object)) continue;
    const names = Object.getOwnPropertyNames(object);
    if (names.length > MAX_SEARCHED_FIELDS) tooLarge.add(object);
    for (const name of names) {
      const value = Object.getOwnPropertyDescriptor(object, name)?.value;
      if (isRemote(value)) reached.add(value);
    }
  }
  return reached;
}

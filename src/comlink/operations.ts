// The owner's half: it does to an object what was done to its proxy.
import { StrettoError } from "../index.ts";
import { checkMember, follow, getMember, isUniversalMember } from "./paths.ts";
import { CALL, CONSTRUCT, GET, type Path, SET } from "./protocol.ts";
import { isProxy } from "./proxy.ts";
import { finalizer } from "./symbols.ts";
import { Thrown } from "./thrown.ts";
import { fromWire, isObject, proxy, references, toWire, transfer } from "./values.ts";

function asFunction(member: unknown, path: Path): (...args: unknown[]) => unknown {
  if (typeof member === "function") return member as never;
  const name = path.length > 0 ? `"${[path].flat().join(".")}"` : "The proxy's object";
  throw new StrettoError("UNKNOWN_METHOD", `${name} is not a function at the other end.`);
}

function callPath(object: unknown, names: readonly string[], args: unknown[]): unknown {
  const { length } = names;
  if (length === 0) return Reflect.apply(asFunction(object, names), object, args);
  const name = names[length - 1];
  const grandparent = follow(object, names, length - 2);
  const parent = length > 1 ? getMember(grandparent, names[length - 2]) : object;
  if ((name !== "call" && name !== "apply") || !isUniversalMember(parent, name))
    return Reflect.apply(asFunction(getMember(parent, name), names), parent, args);
  // Compilers turn `api.add(...list)` into `api.add.apply(api, list)`. There `api` arrives as a proxy, but the method's
  // `this` has to be the real object that has the method.
  const receiver = isProxy(args[0]) ? grandparent : args[0];
  const list = name === "call" ? args.slice(1) : ((args[1] ?? []) as unknown[]);
  return Reflect.apply(asFunction(parent, names), receiver, list);
}

function operate(object: unknown, operation: number, path: Path, args: unknown[]): unknown {
  // Nearly every call is of a method of the object itself, and needs no walk.
  if (operation === CALL && typeof path === "string" && typeof object !== "function")
    return Reflect.apply(asFunction(getMember(object, path), path), object, args);
  const names = typeof path === "string" ? [path] : path;
  if (operation === CALL) return callPath(object, names, args);
  if (operation === GET) return follow(object, names, names.length);
  if (operation === CONSTRUCT)
    return proxy(Reflect.construct(asFunction(follow(object, names, names.length), names), args));
  if (operation !== SET) return transfer(...references.openPort(object));
  const parent = follow(object, names, names.length - 1);
  const name = names[names.length - 1];
  checkMember(parent, name);
  (parent as Record<string, unknown>)[name] = args[0];
  return undefined;
}

function resultToWire(result: unknown): unknown {
  const sent = toWire(result);
  // An unmarked function is refused as a result, as in comlink. The link would send it as a callback, and a method that
  // was read by `await api.method` would then run without its `this`.
  return typeof sent === "function" ? errorToWire(new TypeError("Unserializable return value")) : sent;
}

function errorToWire(error: unknown): unknown {
  const sent = toWire(new Thrown(error));
  // No handler took it, so the app has deleted the "throw" handler. Throwing lets the link send the error itself.
  if (sent instanceof Thrown) throw error;
  return sent;
}

/** Runs an operation with the arguments that a link has delivered. Gives what the link is to answer, or its promise. */
export function perform(object: unknown, operation: number, path: Path, args: unknown[]): unknown {
  try {
    for (let index = 0; index < args.length; index++) args[index] = fromWire(args[index]);
    const result = operate(object, operation, path, args);
    const then = isObject(result) && result.then;
    if (typeof then !== "function") return resultToWire(result);
    return new Promise((resolve, reject) => then.call(result, resolve, reject)).then(resultToWire, errorToWire);
  } catch (error) {
    return errorToWire(error);
  }
}

export function hasFinalizer(object: unknown): object is { [finalizer](): unknown } {
  return isObject(object) && typeof object[finalizer] === "function";
}

/** Tells an object that a proxy of it is gone. */
export async function finalize(object: unknown): Promise<void> {
  try {
    if (hasFinalizer(object)) await object[finalizer]();
  } catch (error) {
    console.error("Stretto: a finalizer failed.", error);
  }
}

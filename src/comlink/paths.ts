// Which members of an object a peer may use: all except those that lead to prototypes and constructors, through which
// it could change what the whole thread shares.
import { StrettoError } from "../index.ts";
import { isProxy } from "./proxy.ts";

/** Whether an object is the prototype of all objects or of all functions, in any realm. */
function isRootPrototype(object: object): boolean {
  const parent = Object.getPrototypeOf(object);
  if (typeof object === "function") return typeof parent !== "function" && Object.hasOwn(object, "apply");
  return parent === null && Object.hasOwn(object, "isPrototypeOf");
}

/** Whether a value has a member only because every object, or every function, has it. */
export function isUniversalMember(value: unknown, name: string): boolean {
  // If the value is itself a proxy of a third thread's object, that thread makes this check.
  if (!(name in Function.prototype) || isProxy(value)) return false;
  let holder = Object(value);
  while (holder && !Object.hasOwn(holder, name)) holder = Object.getPrototypeOf(holder);
  return !!holder && isRootPrototype(holder);
}

/** Throws unless a peer may use this member of a value. */
export function checkMember(value: unknown, name: unknown): asserts name is string {
  const isOpen = typeof name === "string" && name !== "__proto__" && name !== "constructor" && name !== "prototype";
  if (isOpen && !isUniversalMember(value, name)) return;
  throw new StrettoError("UNKNOWN_METHOD", `"${name}" is out of a proxy's reach. Expose a method that does the work.`);
}

export function getMember(value: unknown, name: unknown): unknown {
  checkMember(value, name);
  return (value as Record<string, unknown>)[name];
}

/** Follows the first `count` names from an object. */
export function follow(object: unknown, names: readonly string[], count: number): unknown {
  let value = object;
  for (let index = 0; index < count; index++) value = getMember(value, names[index]);
  return value;
}

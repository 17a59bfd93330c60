import { StrettoError } from "../core/errors.ts";

/** Any function. */
export type Callable = (...args: unknown[]) => unknown;

/** A function that the API itself has, or that its class declares. Nothing inherited counts, least of all Object's. */
export function findMethod(api: object, name: string): Callable {
  const method =
    (Object.hasOwn(api, name) || isDeclared(Object.getPrototypeOf(api), name)) &&
    (api as Record<string, Callable>)[name];
  if (typeof method === "function") return method;
  const known = Object.keys(api).join(", ") || "nothing";
  throw new StrettoError("UNKNOWN_METHOD", `"${name}" is not a method of the other end. It exposes ${known}.`);
}

function isDeclared(prototype: object | null, name: string): boolean {
  const isClass = prototype && Object.hasOwn(prototype, "constructor") && Object.getPrototypeOf(prototype);
  return !!isClass && name !== "constructor" && Object.hasOwn(prototype, name);
}

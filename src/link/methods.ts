import { StrettoError } from "../core/errors.ts";
import type { Callable } from "./remote-state.ts";

/** The prototype of the class that made an object. A plain object has none. */
function classOf(api: object): object {
  const prototype = Object.getPrototypeOf(api);
  return prototype && Object.hasOwn(prototype, "constructor") && Object.getPrototypeOf(prototype) ? prototype : {};
}

/** A function that the API itself has, or that its class declares. Nothing inherited counts, least of all Object's. */
export function findMethod(api: object, name: string): Callable | undefined {
  const method =
    (Object.hasOwn(api, name) || (name !== "constructor" && Object.hasOwn(classOf(api), name))) &&
    (api as Record<string, Callable>)[name];
  return typeof method === "function" ? method : undefined;
}

/** The error for a name that is no method of an API that is not marked. */
export function unknownMethod(api: object, name: string): StrettoError {
  const methods = Object.entries({
    ...Object.getOwnPropertyDescriptors(classOf(api)),
    ...Object.getOwnPropertyDescriptors(api),
  }).flatMap(([key, { value }]) => (typeof value === "function" && key !== "constructor" ? key : []));
  const [first] = name.split(".");
  const hint = first in api && !(first in {}) ? " A field or an inherited method needs remote()." : "";
  return noSuchMethod(name, methods, hint);
}

export function noSuchMethod(name: string, methods: string[], hint: string): StrettoError {
  return new StrettoError(
    "UNKNOWN_METHOD",
    `"${name}" is not a method of the other end. It exposes ${methods.join(", ") || "nothing"}.${hint}`,
  );
}

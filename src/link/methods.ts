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
    (Object.hasOwn(api, name) || (name in api && name !== "constructor" && Object.hasOwn(classOf(api), name))) &&
    (api as Record<string, Callable>)[name];
  return typeof method === "function" ? method : undefined;
}

/** The methods that `findMethod` finds. It runs no getter. */
export function listMethods(api: object): string[] {
  return [api, classOf(api)].flatMap((owner) =>
    Object.getOwnPropertyNames(owner).filter(
      (name) => name !== "constructor" && typeof Object.getOwnPropertyDescriptor(owner, name)?.value === "function",
    ),
  );
}

/** The error for a name or path that is no method of `object`. */
export function unknownMethod(object: object, name: string, methods: string[]): StrettoError {
  const first = name.split(".")[0];
  const hint = first in object && !(first in Function) ? " A field or an inherited method needs remote()." : "";
  return new StrettoError(
    "UNKNOWN_METHOD",
    `"${name}" is not a method of the other end. It exposes ${methods.join(", ") || "nothing"}.${hint}`,
  );
}

import { advice } from "../core/errors.ts";
import { badOption } from "../core/options.ts";

/** How to send a class whose state is not all in its own enumerable fields, such as one with `#private` fields. */
export interface CustomClass<Instance extends object = object, Data = unknown> {
  /** The class whose instances are sent this way. */
  class: abstract new (
    ...args: never[]
  ) => Instance;
  /** Returns what to send: any value that can be sent, and that does not lead back to the instance. */
  encode(instance: Instance): Data;
  /** Makes an instance from what `encode` returned on the other thread. */
  decode(data: Data): Instance;
}

/**
 * Classes whose instances keep their prototype when sent, by a name that both ends agree on.
 * A bare class has its own enumerable fields copied, and its constructor is not run. List each subclass too.
 *
 * @example
 * import type { Classes } from "stretto";
 * const classes: Classes = {
 *   Point,
 *   Money: { class: Money, encode: (money: Money) => money.cents, decode: (cents: number) => new Money(cents) },
 * };
 */
export type Classes = Record<string, (abstract new (...args: never[]) => object) | CustomClass>;

/** One checked entry of `classes`. */
export type ClassEntry = [name: string, prototype: object, custom: CustomClass | undefined];

const badClasses = (name: string): Error =>
  badOption(`classes${name} is not valid.${advice("Use { name: Class or { class, encode, decode } }.")}`);

/** Checks the `classes` option, and indexes its entries both by name and by prototype. */
export function indexClasses(classes: Classes = {}): Map<unknown, ClassEntry> {
  const isRecord = !!classes && typeof classes === "object" && !(Symbol.iterator in classes);
  const index = new Map<unknown, ClassEntry>();
  if (!isRecord) throw badClasses("");
  for (const [name, option] of Object.entries(classes)) {
    const custom = typeof option === "function" ? undefined : option;
    const prototype = ((custom?.class ?? option) as { prototype?: object } | undefined)?.prototype;
    const parts = custom ? [custom.class, custom.encode, custom.decode] : [option];
    if (!prototype || parts.some((part) => typeof part !== "function")) throw badClasses(`.${name}`);
    const entry: ClassEntry = [name, prototype, custom];
    index.set(name, entry).set(prototype, entry);
  }
  return index;
}

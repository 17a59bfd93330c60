import { FOR_SERVERS } from "../core/build.ts";
import { advice } from "../core/errors.ts";
import { tryClone } from "./builtins.ts";
import { marks } from "./marks.ts";
import { notCloneable } from "./refusals.ts";
import * as Tag from "./tags.ts";
import type { Reader, Writer } from "./types.ts";

/** What this file reads of a platform object. Each has only some of it. */
type Host = File & URL & ImageData & Iterable<[string, string]> & Record<PropertyKey, unknown>;

/**
 * The classes that some runtime refuses to clone, or clones as something less. The index is what is sent.
 * The first two are made again from their constructor's arguments, and the rest by appending their entries.
 */
const REBUILT = ["URL", "File", "URLSearchParams", "Headers", "FormData"];

/** The prototypes whose objects the platform is known to clone whole. */
const clonedWhole: WeakSet<object> = /* @__PURE__ */ new WeakSet();

export function writeAttached({ uint, attach }: Writer, object: object): void {
  uint(Tag.ATTACHED);
  attach(object);
}

/**
 * Writes an object of one of the platform's own classes. It clones the object to see whether the platform keeps its
 * class. Once that has worked, later objects of the class skip the test.
 */
export function writeHost(writer: Writer, object: object, prototype: object, base: string): void {
  const host = object as Host;
  const name = host[Symbol.toStringTag];
  const index = REBUILT.indexOf(name as string);
  const isMoved = writer.moved.has(host);
  const clone = isMoved || clonedWhole.has(prototype) ? host : tryClone(host);
  if (clone && clone[Symbol.toStringTag] === name) {
    if (!isMoved) clonedWhole.add(prototype);
    // An ImageData is copied. A Blob only refers to its bytes.
    writer.charge(host.data?.byteLength ?? 0);
    writeAttached(writer, host);
  } else if (index >= 0) {
    writer.uint(Tag.REBUILT);
    writer.uint(index);
    writer.items(index > 1 ? [...host] : index ? [[host.slice()], host.name, publicFields(host)] : [host.href]);
  } else if (FOR_SERVERS && name === "Blob") {
    // Its fields would arrive without its bytes.
    throw notCloneable("a Blob that is not the platform's own, such as jsdom's", " Send its bytes.");
  } else if (clone) writer.plain(publicFields(host));
  // It cannot be cloned, but a value later in the message may have a `transfer` mark that lists it. If none has,
  // posting the message fails.
  else if (marks().count > 0 && !writer.isTrial) writeAttached(writer, host);
  else throw notCloneable(`this ${base}`, advice("Leave it out, or transfer it."));
}

/** What the platform's getters show of an object. */
function publicFields(host: Host): object {
  const fields: Record<string, unknown> = {};
  for (const key in host) if (typeof host[key] !== "function") fields[key] = host[key];
  return fields;
}

/** Reads what follows `Tag.REBUILT`. */
export function readRebuilt({ uint, items }: Reader): object {
  const index = uint();
  const Class = (globalThis as unknown as Record<string, new (...args: unknown[]) => Headers>)[REBUILT[index]];
  if (index < 2) return new Class(...items());
  const list = new Class();
  for (const entry of items()) list.append(...(entry as [string, string]));
  return list;
}

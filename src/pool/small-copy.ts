// Copies the commonest arguments by hand. That takes a fraction of the codec's time, above all in code that is still
// cold.
import { marks } from "../codec/marks.ts";

/** What `copyValue` gives for a value that only the codec can copy. */
const NOT_SMALL = {};

/** The most fields of one object, the most objects, and the most bytes of one typed array that are copied by hand. */
const MAX_FIELDS = 32;
const MAX_OBJECTS = 16;
const MAX_VIEW_BYTES = 16 * 1024;

const canChange = (value: unknown): value is object =>
  typeof value === "function" || (typeof value === "object" && !!value);

/** `seen` has the objects met so far. It gives up before it runs any getter. */
function copyValue(value: object, seen: object[]): unknown {
  if (seen.length === MAX_OBJECTS || seen.includes(value) || marks().remotes?.has(value)) return NOT_SMALL;
  seen.push(value);
  const prototype = Object.getPrototypeOf(value);
  const isArray = prototype === Array.prototype && Array.isArray(value);
  if (!isArray && prototype !== Object.prototype) return copyView(value as Uint8Array, prototype);
  if (typeof value === "function" || Symbol.asyncIterator in value || (isArray && value.length > MAX_FIELDS))
    return NOT_SMALL;
  const copy = (isArray ? new Array(value.length) : {}) as Record<string, unknown>;
  let fields = 0;
  for (const key in value) {
    const field = Object.getOwnPropertyDescriptor(value, key);
    if (!field || field.get || key in Object.prototype || ++fields > MAX_FIELDS) return NOT_SMALL;
    const item = canChange(field.value) ? copyValue(field.value, seen) : field.value;
    if (item === NOT_SMALL) return NOT_SMALL;
    copy[key] = item;
  }
  return copy;
}

function copyView(view: Uint8Array, prototype: object | null): unknown {
  const isTypedArray =
    ArrayBuffer.isView(view) &&
    prototype &&
    Object.getPrototypeOf(prototype) === Object.getPrototypeOf(Int8Array.prototype);
  const isFixed = isTypedArray && view.buffer instanceof ArrayBuffer && !view.buffer.resizable;
  // A detached view has a length of 0, and `slice` would throw, so empty views are left to the codec.
  return isFixed && view.byteLength > 0 && view.byteLength <= MAX_VIEW_BYTES ? view.slice() : NOT_SMALL;
}

/** Makes small, plain arguments safe from later changes. Gives undefined for any others. */
export function copySmall(args: unknown[]): unknown[] | undefined {
  if (marks().count > 0) return undefined;
  const seen: object[] = [];
  const copies = args.map((value) => (canChange(value) ? copyValue(value, seen) : value));
  return copies.includes(NOT_SMALL) ? undefined : copies;
}

/** A copy of a small plain object whose fields are all primitive. It gives up before it runs any getter. */
function copyFlat(record: object): object | undefined {
  const { count, remotes } = marks();
  if (
    count > 0 ||
    Object.getPrototypeOf(record) !== Object.prototype ||
    Symbol.asyncIterator in record ||
    remotes?.has(record)
  )
    return undefined;
  let fields = 0;
  for (const key in record) {
    const field = Object.getOwnPropertyDescriptor(record, key);
    if (!field || field.get || canChange(field.value) || ++fields > MAX_FIELDS) return undefined;
  }
  return { ...record };
}

/**
 * Makes the commonest lists of arguments safe from later changes, in place and at little cost: primitives, and at most
 * one flat record. Returns false, and changes nothing, for any other list.
 */
export function secureSimple(args: unknown[]): boolean {
  let at = -1;
  for (let i = 0; i < args.length; i++) {
    if (!canChange(args[i])) continue;
    if (at >= 0 || typeof args[i] === "function") return false;
    at = i;
  }
  if (at < 0) return true;
  const copy = copyFlat(args[at] as object);
  if (copy) args[at] = copy;
  return !!copy;
}

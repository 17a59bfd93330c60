import { BULK_BYTES } from "./limits.ts";
import { marks } from "./marks.ts";

/** What each value is taken to weigh, in bytes, beside its characters or elements. */
const VALUE_BYTES = 16;
/** Beyond this many values, looking at them all costs more than the platform saves. */
const MAX_VALUES = 64;

/**
 * Makes the function that decides whether a message can skip the codec. A small message of plain data can, since
 * postMessage carries it with the same result, and sooner. The function gives the estimated bytes of such a message,
 * and Infinity for any other. It runs no getter, since the platform would run it a second time.
 */
export function createScale(takesViews: boolean): (head: unknown, list: unknown[] | undefined) => number {
  const { getPrototypeOf, getOwnPropertyDescriptor, keys } = Object;
  const marked = marks();
  const typedArray = getPrototypeOf(Int8Array.prototype);
  let valuesLeft = 0;
  /** Only one view is allowed. Two views of one buffer would still share it after postMessage, unlike by the codec. */
  let hasView = false;

  function weigh(value: unknown): number {
    if (--valuesLeft < 0 || typeof value === "function" || typeof value === "bigint") return Infinity;
    if (typeof value === "string") return VALUE_BYTES + 2 * value.length;
    if (typeof value !== "object" || !value) return VALUE_BYTES;
    if (Symbol.asyncIterator in value || marked.remotes?.has(value)) return Infinity;
    const prototype = getPrototypeOf(value);
    if (prototype === Object.prototype || (prototype === Array.prototype && (value as unknown[]).length < valuesLeft)) {
      const names = keys(value);
      let bytes = VALUE_BYTES;
      for (let i = 0; i < names.length && bytes < Infinity; i++) {
        const field = getOwnPropertyDescriptor(value, names[i]);
        bytes += !field || field.get ? Infinity : 2 * names[i].length + weigh(field.value);
      }
      return bytes;
    }
    if (!takesViews || hasView || !ArrayBuffer.isView(value) || (prototype && getPrototypeOf(prototype)) !== typedArray)
      return Infinity;
    const { buffer, byteLength } = value;
    const isWhole = buffer instanceof ArrayBuffer && buffer.byteLength === byteLength && !buffer.resizable;
    hasView = true;
    return isWhole && byteLength < BULK_BYTES ? VALUE_BYTES + byteLength : Infinity;
  }

  return (head, list) => {
    valuesLeft = marked.count > 0 ? 0 : MAX_VALUES;
    hasView = false;
    let bytes = weigh(head);
    if (list) for (let i = 0; i < list.length; i++) bytes += weigh(list[i]);
    return bytes;
  };
}

import { FOR_SERVERS } from "../core/build.ts";
import { StrettoError } from "../core/errors.ts";
import { threads } from "../core/platform.ts";
import { marks } from "./marks.ts";

/** Node 20 lacks it. */
const isUntransferable = /* @__PURE__ */ (() =>
  (threads as { isMarkedAsUntransferable?(item: object): boolean } | undefined)?.isMarkedAsUntransferable)();

/** Whether a value has an identity. */
const isObject = (value: unknown): value is object => Object(value) === value;

/**
 * Marks `value` so that the next message to carry it, at any depth, moves `transferables` instead of copying them.
 * They are unusable on this thread from then on. Returns `value`.
 *
 * @example
 * import { transfer } from "stretto";
 * const pixels = new Uint8Array(1024);
 * await link.call.invert(transfer(pixels, [pixels.buffer]));
 */
export function transfer<T>(value: T, transferables: readonly object[]): T {
  if (
    !isObject(value) ||
    !Array.isArray(transferables) ||
    [...transferables].some((item) => !isObject(item) || ArrayBuffer.isView(item) || "growable" in item)
  ) {
    throw new StrettoError(
      "BAD_OPTION",
      "transfer() takes an object and an array of unshared buffers or ports, as in transfer(view, [view.buffer]).",
    );
  }
  // Node keeps some buffers for itself, such as the pool that small Buffers are slices of. Their views are copied.
  if (FOR_SERVERS) transferables = transferables.filter((item) => !isUntransferable?.(item));
  marks().on.set(value, [...takeMark(value), ...transferables]);
  marks().count++;
  return value;
}

/** Uses up the mark on `value`, if it has one, and returns what is to be moved. */
export function takeMark(value: object): readonly object[] {
  const transferables = marks().on.get(value) ?? [];
  if (marks().on.delete(value)) marks().count--;
  return transferables;
}

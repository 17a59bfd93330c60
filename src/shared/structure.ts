import { badOption, check } from "../core/options.ts";
import { isSharedBuffer } from "../core/platform.ts";
import { TYPED_ARRAYS } from "../core/typed-arrays.ts";

/*
 * A structure is one SharedArrayBuffer, which starts with three lines of 32 words. Each line has its 128 bytes to
 * itself, as processors fetch cache lines in pairs.
 *
 *   line 0   FORMAT, BYTES, KIND, SIZE, TYPE and CHANNELS describe the buffer, and never change once it is made.
 *            SIGNAL is for sleeping: see waiting.ts.
 *   line 1   From FIRST: the structure's state, or its writer's.
 *   line 2   From SECOND: its reader's state, or a barrier's resets.
 *
 * Elements, if it has any, follow.
 */
const FORMAT = 0;
const BYTES = 1;
export const KIND = 2;
export const SIZE = 3;
const TYPE = 4;
export const CHANNELS = 5;
export const SIGNAL = 6;
export const FIRST = 32;
export const SECOND = 64;
export const HEADER_BYTES = 384;

/** "Str", and the version of the layout. */
export const THIS_FORMAT = 0x53747201;

export const KINDS = ["Ring", "Latest", "Mutex", "Semaphore", "Barrier"] as const;
type Kind = (typeof KINDS)[number];

/** An array that a `Ring` or a `Latest` can hold. */
export type TypedArray =
  | Int8Array
  | Uint8Array
  | Uint8ClampedArray
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | Float32Array
  | Float64Array
  | BigInt64Array
  | BigUint64Array;

/** The class of such an array, such as `Float32Array`. */
export interface TypedArrayClass<Elements extends TypedArray> {
  /** Gives the type of the arrays that are written and read. */
  readonly prototype: Elements;
  /** The size of one element. */
  readonly BYTES_PER_ELEMENT: number;
}

/** The key of a structure's buffer. It is registered, so that copies of the package agree on it. */
export const BRAND: unique symbol = /* @__PURE__ */ Symbol.for("stretto.structure");

/** What all structures have. */
export class Structure {
  /** All of the structure's memory. Send it to another thread, and open it there with `from`. */
  declare readonly buffer: SharedArrayBuffer;

  /** Wraps the header of a structure's memory. Only the five structures call it. */
  constructor(words: Int32Array) {
    this.buffer = words.buffer as SharedArrayBuffer;
  }

  /** On the prototype, so that a spread copy is not taken for a structure. */
  get [BRAND](): SharedArrayBuffer {
    return this.buffer;
  }
}

/** Throws `BAD_OPTION` unless the value is an integer from 1 to `max`. */
export function checkCount(name: string, count: number, max: number): void {
  check(name, count, [`an integer from 1 to ${max}`, () => Number.isInteger(count) && count > 0 && count <= max]);
}

/** Makes a structure's memory, with room for `copies` times `size` elements of `type`. Returns its header. */
export type Allocate = (
  kind: Kind,
  size: number,
  copies?: number,
  type?: object,
  options?: { readonly channels?: number | undefined },
) => Int32Array;

/**
 * Set by the entry `stretto/shared`, without which an app has no constructor to call. Every link has the classes, to
 * open the structures that arrive, and this keeps the code that makes new ones out of its bundle.
 */
export let allocate: Allocate;

export function setAllocate(implementation: Allocate): void {
  allocate = implementation;
}

/** The header of a structure that `allocate` made, of any kind unless one is given. Throws `BAD_OPTION` otherwise. */
export function open(buffer: SharedArrayBuffer, kind?: Kind): Int32Array {
  if (isSharedBuffer(buffer) && buffer.byteLength >= HEADER_BYTES) {
    const words = new Int32Array(buffer, 0, HEADER_BYTES / 4);
    const isOurs = words[FORMAT] === THIS_FORMAT && words[BYTES] === buffer.byteLength;
    if (isOurs && (!kind || kind === KINDS[words[KIND]])) return words;
  }
  throw badOption(`This is not the shared buffer of a ${kind ?? "structure"} of this version.`);
}

/** A view of `length` of a structure's elements, from `start`. */
export function elements(words: Int32Array, start: number, length: number): Float64Array {
  // The array may be of any type. It is declared as one, since TypeScript refuses copies between unions of arrays.
  const type = TYPED_ARRAYS[words[TYPE]] as Float64ArrayConstructor;
  return new type(words.buffer, HEADER_BYTES + start * type.BYTES_PER_ELEMENT, length);
}

/** Throws `BAD_OPTION` unless the array has the type of `like`, and its length too if `whole`. */
export function checkArray(array: TypedArray, like: TypedArray, whole?: boolean): asserts array is Float64Array {
  const type = like[Symbol.toStringTag];
  if (array?.[Symbol.toStringTag] !== type || (whole && array.length !== like.length)) {
    throw badOption(`The array must be a ${type}${whole ? ` of length ${like.length}` : ""}.`);
  }
}

/** Replaces the word at FIRST with what `change` makes of it, atomically. Returns the old value. */
export function update(words: Int32Array, change: (old: number) => number): number {
  for (;;) {
    const old = Atomics.load(words, FIRST);
    if (Atomics.compareExchange(words, FIRST, old, change(old)) === old) return old;
  }
}

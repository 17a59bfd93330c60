import {
  allocate,
  checkArray,
  elements,
  FIRST,
  open,
  SECOND,
  SIZE,
  Structure,
  type TypedArray,
  type TypedArrayClass,
} from "./structure.ts";

/*
 * There are three slots: the writer's, the reader's and a spare. The writer fills its slot and swaps it for the spare.
 * The reader swaps its own for the spare when that holds a new value. So the two never touch the same slot.
 *
 *   FIRST    The spare slot, plus FRESH if it holds a value that is yet to be read. Both ends exchange it.
 *   SECOND   The reader's slot. Only the reader uses this word.
 *   WRITING  The writer's slot. Only the writer uses this word.
 */
export const WRITING = FIRST + 1;
const FRESH = 4;
const SLOT = 3;

/** The newest value of a fixed-length array, from one writing thread to one reading thread. It starts as zeros. */
export class Latest<Elements extends TypedArray = TypedArray> extends Structure {
  /** The elements in a value. */
  declare readonly length: number;
  readonly #words: Int32Array;
  readonly #slots: Float64Array[];

  /** Makes a value of `length` elements, all zero. */
  constructor(type: TypedArrayClass<Elements>, length: number);
  constructor(type: TypedArrayClass<Elements>, length: number, words?: Int32Array) {
    words ??= allocate("Latest", length, 3, type);
    super(words);
    this.#words = words;
    this.length = words[SIZE];
    this.#slots = [0, 1, 2].map((slot) => elements(words, slot * this.length, this.length));
  }

  /** Opens the `buffer` of a `Latest`. Throws `BAD_OPTION` for any other. */
  static from<Elements extends TypedArray = TypedArray>(buffer: SharedArrayBuffer): Latest<Elements> {
    return Reflect.construct(Latest, [0, 0, open(buffer, "Latest")]);
  }

  /** Replaces the value. `source` must have its length. Never waits or allocates. */
  write(source: Elements): void {
    const words = this.#words;
    const slot = words[WRITING];
    checkArray(source, this.#slots[0], true);
    this.#slots[slot].set(source);
    words[WRITING] = Atomics.exchange(words, FIRST, slot | FRESH) & SLOT;
  }

  /** Copies the newest whole value, and returns whether it is new since the last read. Never waits or allocates. */
  read(target: Elements): boolean {
    const words = this.#words;
    checkArray(target, this.#slots[0], true);
    const fresh = Atomics.load(words, FIRST) >= FRESH;
    if (fresh) words[SECOND] = Atomics.exchange(words, FIRST, words[SECOND]) & SLOT;
    target.set(this.#slots[words[SECOND]]);
    return fresh;
  }
}

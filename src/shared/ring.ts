import {
  allocate,
  CHANNELS,
  checkArray,
  checkCount,
  elements,
  FIRST,
  open,
  SECOND,
  SIZE,
  Structure,
  type TypedArray,
  type TypedArrayClass,
} from "./structure.ts";
import { block, park, wake } from "./waiting.ts";

/*
 * FIRST is the writer's position and SECOND the reader's. Each is stored only by its owner, after the copy. Positions
 * run from 0 up to twice the capacity, which tells full from empty with no spare element, for any capacity.
 *
 * No position is kept in the object, so any number of objects may stand for one end.
 */

/** Options of a `Ring`. */
export interface RingOptions {
  /** The elements in a frame. The ring moves whole frames only; counts are still in elements. The default is 1. */
  readonly channels?: number | undefined;
}

/** The least length of a tile (see `#tiles`): one block of Web Audio. A ring has at most 1,024 tiles. */
const TILE = 128;

/** Copies without `subarray`, which allocates. */
function copy(from: Float64Array, start: number, to: Float64Array, at: number, count: number): void {
  if (count === from.length) {
    to.set(from, at);
    return;
  }
  const end = start + count;
  // Unrolled, as engines check the arrays afresh in every turn of a loop.
  for (; start + 4 <= end; start += 4, at += 4) {
    to[at] = from[start];
    to[at + 1] = from[start + 1];
    to[at + 2] = from[start + 2];
    to[at + 3] = from[start + 3];
  }
  while (start < end) to[at++] = from[start++];
}

/** A first-in, first-out queue of numbers from one writing thread to one reading thread. */
export class Ring<Elements extends TypedArray = TypedArray> extends Structure {
  /** How many elements it holds. */
  declare readonly capacity: number;
  /** The elements in a frame. */
  declare readonly channels: number;
  readonly #words: Int32Array;
  readonly #data: Float64Array;
  /**
   * Views that divide the data into tiles of `#tileLength`, the last perhaps shorter. `set` copies only a whole view,
   * and making a view allocates. With these made ahead, a read can copy each whole tile in bulk, and allocate nothing.
   */
  readonly #tiles: Float64Array[] = [];
  readonly #tileLength: number;

  /** Makes a ring of exactly `capacity` elements, a multiple of `channels`. */
  constructor(type: TypedArrayClass<Elements>, capacity: number, options?: RingOptions);
  constructor(type: TypedArrayClass<Elements>, capacity: number, options?: RingOptions, words?: Int32Array) {
    words ??= allocate("Ring", capacity, 1, type, options);
    super(words);
    this.#words = words;
    this.#data = elements(words, 0, words[SIZE]);
    this.capacity = words[SIZE];
    this.channels = words[CHANNELS];
    this.#tileLength = TILE * Math.ceil(this.capacity / TILE / 1024);
    for (let start = 0; start < this.capacity; start += this.#tileLength) {
      this.#tiles.push(this.#data.subarray(start, start + this.#tileLength));
    }
  }

  /** Opens the `buffer` of a ring. Throws `BAD_OPTION` for any other. */
  static from<Elements extends TypedArray = TypedArray>(buffer: SharedArrayBuffer): Ring<Elements> {
    return Reflect.construct(Ring, [0, 0, {}, open(buffer, "Ring")]);
  }

  /** The elements that wait to be read. The reader may find more by now, never fewer. */
  get readable(): number {
    return this.#between(Atomics.load(this.#words, SECOND), Atomics.load(this.#words, FIRST));
  }

  /** The room, in elements. The writer may find more by now, never less. */
  get writable(): number {
    return this.capacity - this.readable;
  }

  /** Appends as much of `source` as fits, and returns how many elements that was. Never waits or allocates. */
  write(source: Elements): number {
    return this.#move(source, FIRST);
  }

  /** Fills as much of `target` as it can, and returns how many elements that was. Never waits or allocates. */
  read(target: Elements): number {
    return this.#move(target, SECOND);
  }

  /** Blocks until `count` elements can be read. Returns false if `timeout` ms pass first. */
  waitForData(count = 1, timeout?: number): boolean {
    checkCount("count", count, this.capacity);
    return block(this.#words, () => this.readable >= count, timeout, "waitForData");
  }

  /** Like `waitForData`, without blocking the thread. */
  async waitForDataAsync(count = 1, timeout?: number): Promise<boolean> {
    checkCount("count", count, this.capacity);
    return park(this.#words, () => this.readable >= count, timeout);
  }

  /** Blocks until `count` elements can be written. Returns false if `timeout` ms pass first. */
  waitForRoom(count = 1, timeout?: number): boolean {
    checkCount("count", count, this.capacity);
    return block(this.#words, () => this.writable >= count, timeout, "waitForRoom");
  }

  /** Like `waitForRoom`, without blocking the thread. */
  async waitForRoomAsync(count = 1, timeout?: number): Promise<boolean> {
    checkCount("count", count, this.capacity);
    return park(this.#words, () => this.writable >= count, timeout);
  }

  #between(read: number, written: number): number {
    return written - read + (written < read ? 2 * this.capacity : 0);
  }

  /** Moves elements for the end whose position is the word `mine`. */
  #move(array: TypedArray, mine: number): number {
    const words = this.#words;
    const data = this.#data;
    const tileLength = this.#tileLength;
    const { capacity } = this;
    checkArray(array, data);
    const writes = mine === FIRST;
    const position = words[mine];
    const other = Atomics.load(words, writes ? SECOND : FIRST);
    let count = Math.min(
      array.length,
      writes ? capacity - this.#between(other, position) : this.#between(position, other),
    );
    count -= count % this.channels;
    if (count === 0) return 0;

    for (let done = 0, at = position % capacity; done < count; ) {
      const span = Math.min(count - done, capacity - at, writes ? count : tileLength - (at % tileLength));
      if (writes) copy(array, done, data, at, span);
      else copy(this.#tiles[(at / tileLength) | 0], at % tileLength, array, done, span);
      done += span;
      at = (at + span) % capacity;
    }
    Atomics.store(words, mine, (position + count) % (2 * capacity));
    wake(words);
    return count;
  }
}

import { type Fields, valuesOf } from "./builtins.ts";
import { indexClasses } from "./classes.ts";
import { BUNDLE_CHARS, FEW_KEYS, LOOP_CHARS, MAX_DEPTH, PACKED_NUMBERS } from "./limits.ts";
import { ALIGNMENT, createScratch, NO_MEMORY, type Room } from "./memory.ts";
import { bytesOf, notCloneable, tooDeep, tooLarge } from "./refusals.ts";
import { Seen } from "./seen.ts";
import { createShapeCache, FRESH } from "./shapes.ts";
import * as Tag from "./tags.ts";
import { encodeAscii, isBulk } from "./text.ts";
import { marks, takeMark } from "./transfer.ts";
import type { Encoder, EncoderOptions, Writer } from "./types.ts";
import { writeInstance, writeView } from "./write-instance.ts";

/** Room for any tag with the number that follows it. */
const SLACK = 16;

/**
 * Makes the encoder for one decoder, which must read every message that is not rolled back, in order. It writes plain
 * data itself, and leaves the rest to `write-instance.ts`.
 *
 * Its state is in variables and not in fields. Most calls run before the engine has optimised anything, and there a
 * field costs several times what a variable does.
 */
export function createEncoder(options: EncoderOptions): Encoder {
  const { inline = false } = options;
  const classes = indexClasses(options.classes);
  const transferMarks = marks();
  const scratchFor = createScratch();
  const { getPrototypeOf, keys: keysOf, prototype: objectPrototype } = Object;
  let findShape = createShapeCache();
  /** The message is in `memory`, from `start` up to `at`. The room for it ends at `limit`. */
  let memory = NO_MEMORY;
  let { bytes, view } = memory;
  let start = 0;
  let at = 0;
  let limit = 0;
  /** Bytes that count towards the most that a message may take, but travel as attachments. */
  let beside = 0;
  /** The strings that wait to be written together, and how far from `start` their pointer is. `text.ts` explains. */
  let bundle = "";
  let pointer = 0;
  let depth = 0;
  /** The message's first object. Many have no other, and need no `Seen`. */
  let first: object | undefined;
  let seen: Seen | undefined;
  const moved = new Set<object>();
  const unfinished: object[] = [];

  function message(room: Room, head: unknown, list?: unknown[]): void {
    if (room.memory) {
      memory = room.memory;
      ({ bytes, view } = memory);
      start = at = room.startAt;
      limit = room.limit;
    }
    try {
      value(head);
      if (list) items(list);
    } catch (error) {
      // Each engine has its own words for a stack overflow.
      const isOverflow = error instanceof Error && /^(Maximum call stack|too much recursion)/.test(error.message);
      throw isOverflow ? tooDeep() : error;
    }
    if (bundle) flush();
    if (at - start + beside > encoder.maxBytes) checkSize(0);
    if (moved.size > 0) encoder.transfers = [...moved];
    encoder.memory = memory;
    encoder.startAt = start;
    encoder.at = at;
  }

  function clear(): void {
    encoder.memory = memory = NO_MEMORY;
    ({ bytes, view } = memory);
    if (encoder.attachments || moved.size > 0) {
      encoder.attachments = encoder.transfers = undefined;
      encoder.attachedBytes = 0;
      moved.clear();
    }
    start = at = limit = beside = 0;
    first = seen = undefined;
  }

  function rollback(): void {
    // The reader needs no notice, since a slot is defined again before its next use.
    findShape = createShapeCache();
    unfinished.length = depth = 0;
    bundle = "";
    clear();
  }

  /** Throws if the message would be over the limit with `size` more bytes. */
  function checkSize(size: number): void {
    if (at - start + beside + size > encoder.maxBytes) throw tooLarge(encoder.maxBytes);
  }

  /** Moves the message to scratch memory that has room for `size` more bytes. */
  function grow(size: number): void {
    // Writers ask for a few bytes more than they may need, and those must not refuse a message that fits.
    checkSize(size - SLACK);
    const written = bytes.subarray(start, at);
    at -= start;
    start = 0;
    memory = scratchFor(at + size, at);
    ({ bytes, view } = memory);
    bytes.set(written);
    limit = bytes.length;
  }

  function uint(n: number): void {
    if (at + SLACK > limit) grow(SLACK);
    for (; n > 127; n = Math.floor(n / 128)) bytes[at++] = (n & 127) | 128;
    bytes[at++] = n;
  }

  function block(source: Uint8Array): void {
    const { length } = source;
    uint(length);
    if (at + length + ALIGNMENT > limit) grow(length + ALIGNMENT);
    at = (at + ALIGNMENT - 1) & -ALIGNMENT;
    bytes.set(source, at);
    at += length;
  }

  /** Writes the open bundle. */
  function flush(): void {
    const text = bundle;
    const count = text.length;
    bundle = "";
    view.setUint32(start + pointer, at - start - pointer, true);
    if (count > LOOP_CHARS) checkSize(count);
    const ascii = count > LOOP_CHARS && encodeAscii(text);
    uint(ascii ? 0 : count);
    if (ascii) block(ascii);
    else {
      if (at + count * 2 + 1 > limit) grow(count * 2 + 1);
      const { chars } = memory;
      const from = (at + 1) >> 1;
      for (let i = 0; i < count; i++) chars[from + i] = text.charCodeAt(i);
      at = (from + count) * 2;
    }
  }

  function value(item: unknown): void {
    if (at + SLACK > limit) grow(SLACK);
    if (typeof item === "number") {
      if ((item | 0) !== item || (item === 0 && 1 / item < 0)) {
        bytes[at] = Tag.FLOAT;
        view.setFloat64(at + 1, item, true);
        at += 9;
      } else if (item & ~127) {
        bytes[at] = Tag.INT;
        view.setInt32(at + 1, item, true);
        at += 5;
      } else bytes[at++] = Tag.SMALL_INT + item;
    } else if (typeof item === "string") {
      const { length } = item;
      if (length < Tag.SMALL_INT - Tag.SHORT_STRING) bytes[at++] = Tag.SHORT_STRING + length;
      else if (!startLongString(item)) return;
      if (bundle && bundle.length + length <= BUNDLE_CHARS) bundle += item;
      else if (length > 0) {
        if (bundle) flush();
        if (at + 4 > limit) grow(4);
        pointer = at - start;
        at += 4;
        bundle = item;
      }
    } else if (item === null) bytes[at++] = Tag.NULL;
    else if (typeof item === "object" || typeof item === "function") object(item);
    else if (typeof item === "boolean") bytes[at++] = item ? Tag.TRUE : Tag.FALSE;
    else if (item === undefined) bytes[at++] = Tag.UNDEFINED;
    else if (typeof item === "bigint") {
      bytes[at++] = Tag.BIGINT;
      value(item.toString(16));
    } else throw notCloneable(String(item));
  }

  /** Returns whether the characters are left to write. */
  function startLongString(text: string): boolean {
    const isAttached = !inline && isBulk(text);
    uint(isAttached ? Tag.ATTACHED_STRING : Tag.STRING);
    if (isAttached) {
      attach(text);
      charge(text.length);
    } else uint(text.length);
    return !isAttached;
  }

  // The functions that recurse keep few variables and leave the rest to helpers: a worker's stack can be small.
  function object(item: object): void {
    if (transferMarks.count > 0) takeMark(item).forEach(move);
    if (first === undefined) first = item;
    else if (isRepeat(item, first)) return;
    if (++depth > MAX_DEPTH) throw tooDeep();
    const prototype = getPrototypeOf(item);
    if (prototype === objectPrototype && typeof item === "object") record(item as Fields);
    else if (prototype === Array.prototype && Array.isArray(item)) array(item);
    else if (ArrayBuffer.isView(item) && !classes.has(prototype)) writeView(encoder, item);
    else {
      if (++depth > MAX_DEPTH) throw tooDeep();
      writeInstance(encoder, item, prototype);
      depth--;
    }
    depth--;
  }

  /** If the message has met the object before, writes a reference to it and returns true. */
  function isRepeat(item: object, firstObject: object): boolean {
    seen ??= new Seen(firstObject);
    if (seen.add(item)) return false;
    if (unfinished.includes(item)) throw notCloneable("an instance that its encode() returns", "Break the cycle");
    uint(Tag.SEEN);
    uint(seen.indexOf(item));
    return true;
  }

  function record(fields: Fields): void {
    const keys = keysOf(fields);
    const slot = findShape(keys);
    let i = 0;
    if (slot < 0) {
      bytes[at++] = Tag.DICTIONARY;
      uint(keys.length);
    } else {
      bytes[at++] = slot < FRESH ? Tag.SHAPED : Tag.NEW_SHAPE;
      bytes[at++] = slot;
      if (slot >= FRESH) items(keys);
      if (keys.length <= FEW_KEYS) {
        // Engines read `fields[key]` by position inside for-in. It parts from `keys` only at inherited or deleted keys.
        for (const key in fields) {
          if (key !== keys[i]) break;
          value(fields[key]);
          i++;
        }
      }
    }
    for (; i < keys.length; i++) {
      if (slot < 0) value(keys[i]);
      const item = fields[keys[i]];
      if (item === undefined && !(keys[i] in fields)) uint(Tag.ABSENT);
      else value(item);
    }
  }

  function items(list: unknown[]): void {
    const { length } = list;
    uint(length);
    for (let i = 0; i < length; i++) value(list[i]);
  }

  function array(list: unknown[]): void {
    const { length } = list;
    const values = valuesOf(list);
    let isDense = values.length === length;
    let isNumeric = length >= PACKED_NUMBERS;
    for (let i = 0; isDense && i < length; i++) {
      isDense = i in list;
      if (isNumeric && typeof values[i] !== "number") isNumeric = false;
    }
    bytes[at++] = !isDense ? Tag.SPARSE : isNumeric ? Tag.NUMBERS : Tag.ARRAY;
    if (!isDense) sparse(list, values);
    else if (isNumeric) numbers(values as number[]);
    else items(values);
  }

  function sparse(list: unknown[], values: unknown[]): void {
    const keys = keysOf(list);
    uint(list.length);
    uint(keys.length * 2);
    keys.forEach((key, i) => {
      value(key);
      // Getters have run once already. Only if they changed the keys must they run again.
      value(keys.length === values.length ? values[i] : Reflect.get(list, key));
    });
  }

  function numbers(list: number[]): void {
    const { length } = list;
    uint(length);
    if (at + length * 8 > limit) grow(length * 8);
    for (let i = 0; i < length; i++) view.setFloat64(at + i * 8, list[i], true);
    at += length * 8;
  }

  function plain(item: object): void {
    if (at + SLACK > limit) grow(SLACK);
    if (Array.isArray(item)) array(item);
    else record(item as Fields);
  }

  function handle(item: object): boolean {
    uint(Tag.HANDLE);
    const isWritten = options.writeHandle(item);
    if (!isWritten) at--;
    return isWritten;
  }

  function attach(item: unknown): void {
    encoder.attachments ??= [];
    encoder.attachments.push(item);
  }

  function charge(size: number): void {
    beside += size;
    checkSize(0);
    encoder.attachedBytes += size;
  }

  function move(item: object): void {
    if (item instanceof ArrayBuffer && !moved.has(item)) encoder.attachedBytes += bytesOf(item).length;
    moved.add(item);
  }

  const encoder: Writer = {
    memory,
    startAt: start,
    at,
    attachments: undefined,
    transfers: undefined,
    attachedBytes: 0,
    maxBytes: options.maxBytes,
    message,
    clear,
    rollback,
    uint,
    value,
    attach,
    inline,
    classes,
    unfinished,
    items,
    plain,
    block,
    charge,
    handle,
    moved,
  };
  return encoder;
}

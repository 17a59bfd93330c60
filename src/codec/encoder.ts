import { FOR_SERVERS } from "../core/build.ts";
import { type Fields, isDense } from "./builtins.ts";
import { indexClasses } from "./classes.ts";
import {
  BUNDLE_CHARS,
  FEW_KEYS,
  IDLE_BYTES,
  LOOP_CHARS,
  MAX_DEPTH,
  MAX_PACKED,
  MIN_PACKED,
  PART_BYTES,
} from "./limits.ts";
import { marks } from "./marks.ts";
import { ALIGNMENT, memoryOf, NO_MEMORY, NO_ROOM, type Room } from "./memory.ts";
import { bytesOf, explain, notCloneable, stepTo, tooDeep, tooLarge } from "./refusals.ts";
import { createShapeCache, FRESH } from "./shapes.ts";
import * as Tag from "./tags.ts";
import { encodeAscii, isBulk, isWide } from "./text.ts";
import { takeMark } from "./transfer.ts";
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
  const { inline = false, isTrial = false } = options;
  const classes = indexClasses(options.classes);
  const marked = marks();
  const { getPrototypeOf, keys: keysOf, prototype: objectPrototype } = Object;
  const asyncIterator = Symbol.asyncIterator as never;
  let findShape = createShapeCache();
  /** The message is in `memory`, from `start` up to `at`. The room for it ends at `limit`. */
  let memory = NO_MEMORY;
  let { bytes, view } = memory;
  let scratch = NO_MEMORY;
  let start = 0;
  let at = 0;
  let limit = 0;
  /** Bytes that count towards the most that a message may take, but are in attachments or earlier parts. */
  let beside = 0;
  /** The strings that wait to be written together, and how far from `start` their pointer is. `text.ts` explains. */
  let bundle = "";
  let pointer = 0;
  let depth = 0;
  /** Above 0 while the reader must get what is being written in one part. */
  let uncut = 0;
  /** Where in the value an error was thrown. Each container puts its key in front as the error passes through it. */
  let path = "";
  /** The message's first object. Many have no other, and need no Set. */
  let first: object | undefined;
  /**
   * The message's objects, in the order met. A repeat is written as the object's index in that order. Most messages
   * have no repeat, so `numbering` works out indices only on demand, and only up to the repeated object.
   */
  let seen: Set<object> | undefined;
  let numbering: [indices: Map<object, number>, rest: Iterator<object>] | undefined;
  const moved = new Set<object>();
  const unfinished: object[] = [];

  function message(room: Room, head: unknown, list?: unknown[], inParts?: boolean): void {
    if (room.memory) {
      memory = room.memory;
      ({ bytes, view } = memory);
      start = at = room.startAt;
      limit = room.limit;
    }
    try {
      uncut = inParts && !list ? 0 : 1;
      value(head);
      uncut = inParts ? 0 : 1;
      if (list) contents(list);
    } catch (error) {
      throw explain(error, (list ? "arguments" : "value") + path);
    }
    // `cut` repeats these lines. Sharing them would add a function call to every message.
    if (bundle) flush();
    if (at - start + beside > encoder.maxBytes) checkSize(0);
    encoder.memory = memory;
    encoder.startAt = start;
    encoder.at = at;
    // An attached string has been counted at one byte a character, but one beyond Latin-1 takes two. Finding those is
    // slow, so it is done only if counting them twice could put the message over the limit.
    if (2 * beside + at - start > encoder.maxBytes) {
      for (const item of encoder.attachments ?? []) if (typeof item === "string" && isWide(item)) charge(item.length);
    }
    if (moved.size > 0) encoder.transfers = [...moved];
  }

  /** Hands over what has been written as a part. The next one starts in scratch memory. */
  function cut(): void {
    uint(Tag.CUT);
    if (bundle) flush();
    checkSize(0);
    encoder.memory = memory;
    encoder.startAt = start;
    encoder.at = at;
    options.onPart?.();
    beside += at - start;
    start = at = 0;
    grow(SLACK);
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
    first = seen = numbering = undefined;
  }

  function rollback(): void {
    // The dropped message may have defined shapes that the reader will never see, so forget all shapes. The reader need
    // not be told, since each slot is then defined again before its next use.
    findShape = createShapeCache();
    unfinished.length = depth = 0;
    bundle = path = "";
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
    memory = at + size > scratch.bytes.length ? memoryOf(new ArrayBuffer(2 * at + size + 1024)) : scratch;
    if (memory.bytes.length <= IDLE_BYTES) scratch = memory;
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
      value(`${item}`);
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
    if (at - start > PART_BYTES && !uncut) cut();
    if (marked.count > 0) (isTrial ? marked.on.get(item) : takeMark(item))?.forEach(move);
    if (first === undefined) first = item;
    else if (isRepeat(item, first)) return;
    if (++depth > MAX_DEPTH) throw tooDeep();
    const prototype = getPrototypeOf(item);
    if (marked.remotes?.has(item)) handle(item);
    else if (prototype === objectPrototype && typeof item === "object" && !(item as Fields)[asyncIterator])
      record(item as Fields);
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
    seen ??= new Set<object>().add(firstObject);
    if (seen.size < seen.add(item).size) return false;
    if (unfinished.includes(item)) throw notCloneable("an instance that its encode() returns");
    numbering ??= [new Map(), seen.values()];
    const [indices, rest] = numbering;
    while (!indices.has(item)) indices.set(rest.next().value, indices.size);
    uint(Tag.SEEN);
    uint(indices.get(item) as number);
    return true;
  }

  function record(fields: Fields): void {
    const keys = keysOf(fields);
    const slot = findShape(keys);
    let i = 0;
    if (slot < 0) {
      bytes[at++] = Tag.DICTIONARY;
      uint(keys.length * 2);
    } else {
      bytes[at++] = slot < FRESH ? Tag.SHAPED : Tag.NEW_SHAPE;
      bytes[at++] = slot;
      if (slot >= FRESH) items(keys);
    }
    try {
      if (FOR_SERVERS && slot >= 0 && keys.length <= FEW_KEYS) {
        // Engines read `fields[key]` faster inside for-in, by position. For-in gives the same keys as `keys`, except
        // for inherited or deleted ones, where the loop below takes over. This saves a twentieth of the time, but a
        // browser's bundle has no room for it.
        for (const key in fields) {
          if (key !== keys[i]) break;
          value(fields[key]);
          i++;
        }
      }
      for (; i < keys.length; i++) {
        if (at - start > PART_BYTES && !uncut) cut();
        if (slot < 0) value(keys[i]);
        const item = fields[keys[i]];
        if (item === undefined && !(keys[i] in fields)) uint(Tag.ABSENT);
        else value(item);
      }
    } catch (error) {
      path = stepTo(keys[i]) + path;
      throw error;
    }
  }

  function contents(list: unknown[], hasKeys?: boolean): void {
    const { length } = list;
    let i = 0;
    uint(length);
    try {
      for (; i < length; i++) {
        if (at - start > PART_BYTES && !uncut) cut();
        value(list[i]);
      }
    } catch (error) {
      path = stepTo(hasKeys ? list[i & ~1] : i) + path;
      throw error;
    }
  }

  function items(list: unknown[], hasKeys?: boolean): void {
    uncut++;
    contents(list, hasKeys);
    uncut--;
  }

  function array(list: unknown[]): void {
    const { length } = list;
    if (!isDense(list)) {
      bytes[at++] = Tag.SPARSE;
      uint(length);
      contents(Object.entries(list).flat(), true);
    } else if (length < MIN_PACKED || length > MAX_PACKED || !numbers(list)) {
      bytes[at++] = Tag.ARRAY;
      contents(list);
    }
  }

  /** Writes a list and returns true if it holds only numbers. */
  function numbers(list: unknown[]): boolean {
    const { length } = list;
    for (let i = 0; i < length; i++) if (typeof list[i] !== "number") return false;
    bytes[at++] = Tag.NUMBERS;
    uint(length);
    if (at + length * 8 > limit) grow(length * 8);
    for (let i = 0; i < length; i++) view.setFloat64(at + i * 8, list[i] as number, true);
    at += length * 8;
    return true;
  }

  function canSend(item: unknown): boolean {
    try {
      const { maxBytes } = encoder;
      createEncoder({ ...options, maxBytes, isTrial: true }).message(NO_ROOM, item);
      return true;
    } catch {
      return false;
    }
  }

  function plain(item: object): void {
    if (at + SLACK > limit) grow(SLACK);
    if (Array.isArray(item)) array(item);
    else record(item as Fields);
  }

  function handle(item: object): boolean {
    uint(Tag.HANDLE);
    const isWritten = options.writeHandle(item, isTrial);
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
    isTrial,
    items,
    contents,
    canSend,
    plain,
    block,
    charge,
    handle,
    moved,
  };
  return encoder;
}

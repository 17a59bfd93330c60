import { define, type Fields, makeView } from "./builtins.ts";
import { indexClasses } from "./classes.ts";
import { BUNDLE_CHARS } from "./limits.ts";
import { ALIGNMENT, type Memory, NO_MEMORY } from "./memory.ts";
import { readInstance } from "./read-instance.ts";
import { makeShape, type Shape, SLOTS } from "./shapes.ts";
import * as Tag from "./tags.ts";
import { decodeAscii } from "./text.ts";
import type { Decoder, DecoderOptions, Reader } from "./types.ts";

/** What `Tag.ABSENT` reads as, until its field is removed. */
const ABSENT = {};

/**
 * Makes the decoder for one encoder. It reads plain data itself, and leaves the rest to `read-instance.ts`. Its state
 * is in variables, as the encoder's is.
 */
export function createDecoder(options: DecoderOptions): Decoder {
  const shapes: Shape[] = new Array(SLOTS);
  let { bytes, view, chars } = NO_MEMORY;
  let at = 0;
  /** The open bundle, how many of its characters are read, and where its bytes end, or 0 before the first. */
  let bundle = "";
  let used = 0;
  let bundleEnd = 0;
  /** This message's objects, in the order of their tags. */
  let seen: unknown[] | undefined;
  let attached: unknown[] | undefined;
  let attachmentsTaken = 0;
  let hasAbsent = false;

  function message(source: Memory | undefined, start: number, attachments: unknown[] | undefined, hasList: boolean) {
    if (!source) {
      decoder.list = attachments?.[1] as unknown[] | undefined;
      return attachments?.[0];
    }
    ({ bytes, view, chars } = source);
    at = start;
    attached = attachments;
    const head = value();
    if (hasList) decoder.list = fill(new Array(uint()));
    // Nothing of the message is kept.
    ({ bytes, view, chars } = NO_MEMORY);
    bundle = "";
    used = bundleEnd = attachmentsTaken = 0;
    hasAbsent = false;
    seen = attached = undefined;
    return head;
  }

  function uint(): number {
    let next = bytes[at++];
    let n = next & 127;
    for (let scale = 128; next > 127; scale *= 128) {
      next = bytes[at++];
      n += (next & 127) * scale;
    }
    return n;
  }

  function block(): Uint8Array {
    const size = uint();
    at = ((at + ALIGNMENT - 1) & -ALIGNMENT) + size;
    return bytes.subarray(at - size, at);
  }

  function openBundle(): void {
    const pointer = bundleEnd || at;
    at = pointer + view.getUint32(pointer, true);
    const count = uint();
    if (count === 0) bundle = decodeAscii(block());
    else {
      const end = ((at + 1) >> 1) + count;
      bundle = "";
      // In pieces, since the arguments of a call are on the stack.
      for (let from = end - count; from < end; from += BUNDLE_CHARS) {
        const codes = chars.subarray(from, end - from > BUNDLE_CHARS ? from + BUNDLE_CHARS : end);
        bundle += String.fromCharCode.apply(null, codes as unknown as number[]);
      }
      at = end * 2;
    }
    used = 0;
    bundleEnd = at;
    at = pointer + 4;
  }

  function value(): unknown {
    const tag = bytes[at++];
    if (tag >= Tag.SMALL_INT) return tag - Tag.SMALL_INT;
    if (tag >= Tag.SHORT_STRING || tag === Tag.STRING) {
      const length = tag === Tag.STRING ? uint() : tag - Tag.SHORT_STRING;
      if (used + length > bundle.length) openBundle();
      used += length;
      return bundle.slice(used - length, used);
    }
    switch (tag) {
      case Tag.INT:
        at += 4;
        return view.getInt32(at - 4, true);
      case Tag.FLOAT:
        at += 8;
        return view.getFloat64(at - 8, true);
      case Tag.TRUE:
      case Tag.FALSE:
        return tag === Tag.TRUE;
      case Tag.NULL:
        return null;
      case Tag.UNDEFINED:
        return undefined;
      case Tag.SHAPED:
        return record(shapes[bytes[at++]]);
      case Tag.ARRAY:
        return fill(keep(new Array(uint())));
      case Tag.DICTIONARY:
        return dictionary();
      default:
        return rare(tag);
    }
  }

  function keep<Kept>(object: Kept): Kept {
    if (seen) seen.push(object);
    else seen = [object];
    return object;
  }

  function keepResult(make: () => unknown): unknown {
    keep(undefined);
    const objects = seen as unknown[];
    const index = objects.length - 1;
    objects[index] = make();
    return objects[index];
  }

  function fill(list: unknown[]): unknown[] {
    const { length } = list;
    for (let i = 0; i < length; i++) list[i] = value();
    return list;
  }

  function items(): unknown[] {
    return fill(new Array(uint()));
  }

  function record({ keys, Plain }: Shape): Fields {
    const { length } = keys;
    const made = keep(new Plain());
    // An engine specialises each assignment to the keys that it meets. A single one would meet them all.
    if (length > 0) made[keys[0]] = value();
    if (length > 1) made[keys[1]] = value();
    if (length > 2) made[keys[2]] = value();
    if (length > 3) made[keys[3]] = value();
    if (length > 4) made[keys[4]] = value();
    if (length > 5) made[keys[5]] = value();
    for (let i = 6; i < length; i++) made[keys[i]] = value();
    if (hasAbsent) for (const key of keys) if (made[key] === ABSENT) delete made[key];
    return made;
  }

  function dictionary(): Fields {
    // With no prototype it is a hash table from the start, so rare keys make no hidden classes and meet no setter.
    const made = keep(Object.create(null));
    for (let left = uint(); left > 0; left--) {
      const key = value() as string;
      const item = value();
      if (item !== ABSENT) made[key] = item;
    }
    return Object.setPrototypeOf(made, Object.prototype);
  }

  function fields(target: object): object {
    for (let left = uint(); left > 0; left -= 2) define(target, value() as string, value(), true);
    return target;
  }

  /** Kept apart from `value`, which recurses, and whose frame must be small. */
  function rare(tag: number): unknown {
    switch (tag) {
      case Tag.COPIED_VIEW: {
        const index = uint();
        const { buffer, length } = block().slice();
        return keep(makeView(index, 0, length, buffer));
      }
      case Tag.NUMBERS: {
        const list = keep(new Array(uint()));
        for (let i = 0; i < list.length; i++, at += 8) list[i] = view.getFloat64(at, true);
        return list;
      }
      case Tag.NEW_SHAPE: {
        const slot = bytes[at++];
        shapes[slot] = makeShape(items() as string[]);
        return record(shapes[slot]);
      }
      case Tag.SEEN:
        return seen?.[uint()];
      case Tag.BIGINT: {
        const digits = value() as string;
        return digits[0] === "-" ? -BigInt(`0x${digits.slice(1)}`) : BigInt(`0x${digits}`);
      }
      case Tag.ABSENT:
        hasAbsent = true;
        return ABSENT;
      case Tag.ATTACHED_STRING:
        return attachment();
      case Tag.SPARSE:
        return fields(keep(new Array(uint())));
      case Tag.HANDLE:
        return keepResult(options.readHandle);
      default:
        return readInstance(decoder, tag);
    }
  }

  function attachment(): unknown {
    return attached?.[attachmentsTaken++];
  }

  function takeFailure(): unknown {
    const error = decoder.failure?.[0];
    decoder.failure = undefined;
    return error;
  }

  const decoder: Reader = {
    list: undefined,
    failure: undefined,
    message,
    takeFailure,
    uint,
    value,
    attachment,
    classes: indexClasses(options.classes),
    keep,
    keepResult,
    items,
    fields,
    block,
  };
  return decoder;
}

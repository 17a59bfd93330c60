import { define, type Fields, makeView } from "./builtins.ts";
import { indexClasses } from "./classes.ts";
import { BUNDLE_CHARS } from "./limits.ts";
import { ALIGNMENT, type Memory, NO_MEMORY } from "./memory.ts";
import { readInstance } from "./read-instance.ts";
import { notReceivable } from "./refusals.ts";
import { makeShape, type Shape, SLOTS } from "./shapes.ts";
import * as Tag from "./tags.ts";
import { decodeAscii } from "./text.ts";
import type { Decoder, DecoderOptions, Reader } from "./types.ts";

/** What `Tag.ABSENT` reads as, until its field is removed. */
const ABSENT = {};
/** What `Tag.CUT` reads as: the field's value is in a later part. */
const LATER = {};

function setField(fields: Fields, key: string, item: unknown): void {
  if (item === ABSENT) delete fields[key];
  else fields[key] = item;
}

/**
 * Makes the decoder for one encoder. It reads plain data itself, and leaves the rest to `read-instance.ts`. Its state
 * is in variables, as the encoder's is.
 *
 * A large message arrives in parts, and a part may end inside nested containers. Each container is made before its
 * contents are read. So at the end of a part, each unfinished one is returned to its parent as it is, and adds a
 * function to `steps` that will go on filling it from the next part.
 */
export function createDecoder(options: DecoderOptions): Decoder {
  const shapes: Shape[] = new Array(SLOTS);
  let { bytes, view, chars } = NO_MEMORY;
  let at = 0;
  /**
   * The current bundle of strings (`text.ts`), how many of its characters have been read, and the offset at which its
   * bytes end. That offset is 0 until the first bundle of a part is opened.
   */
  let bundle = "";
  let used = 0;
  let bundleEnd = 0;
  let head: unknown;
  /** This message's objects, in the order of their tags. */
  let seen: unknown[] | undefined;
  let attached: unknown[] | undefined;
  let attachmentsTaken = 0;
  /** Whether a record may hold `ABSENT` or `LATER`. */
  let hasGaps = false;
  /** Once a part has ended: what is left to do, for the innermost container first. */
  let steps: Array<() => void> | undefined;

  function message(source: Memory | undefined, start: number, attachments: unknown[] | undefined, hasList: boolean) {
    const resumed = steps;
    steps = undefined;
    attached ??= attachments;
    if (source) {
      ({ bytes, view, chars } = source);
      at = start;
      if (resumed) resumed.forEach(afterContents);
      else {
        head = value();
        if (hasList) decoder.list = fill(new Array(uint()), 0);
      }
    } else {
      head = attachments?.[0];
      decoder.list = attachments?.[1] as unknown[] | undefined;
      decoder.failure = undefined;
    }
    const result = head;
    // Nothing of a part is kept, and nothing of a message once it is complete.
    ({ bytes, view, chars } = NO_MEMORY);
    bundle = "";
    used = bundleEnd = 0;
    hasGaps = false;
    if (!steps) {
      attachmentsTaken = 0;
      head = seen = attached = undefined;
    }
    return result;
  }

  function afterContents(step: () => void): void {
    if (steps) steps.push(step);
    else step();
  }

  /** The part has ended. `step` reads on in the next one. */
  function suspend(step: () => void): void {
    steps ??= [];
    steps.push(step);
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
        return fill(keep(new Array(uint())), 0);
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
    try {
      objects[index] = make();
    } catch (error) {
      // After a failure, such as a lost attachment, `make` may throw because a value that it needs is missing. It has
      // read all its bytes by then, so decoding can go on, and the first failure is the one reported.
      if (!decoder.failure) throw error;
    }
    return objects[index];
  }

  /** Does what `each` does, for arrays. It has no closure, for which the engine would allocate on every call. */
  function fill(list: unknown[], i: number): unknown[] {
    const { length } = list;
    for (; i < length && bytes[at] !== Tag.CUT; i++) list[i] = value();
    if (i < length) suspend(fill.bind(null, list, i));
    return list;
  }

  function each(left: number, take: (item: unknown, left: number) => void): void {
    for (; left > 0 && bytes[at] !== Tag.CUT; left--) take(value(), left);
    if (left > 0) suspend(each.bind(null, left, take));
  }

  function pairs(take: (key: never, item: unknown) => void): void {
    let key: unknown;
    each(uint(), (item, left) => {
      if (left & 1) take(key as never, item);
      else key = item;
    });
  }

  function items(): unknown[] {
    return fill(new Array(uint()), 0);
  }

  function record({ keys, Plain }: Shape): Fields {
    const { length } = keys;
    const made = keep(new Plain());
    // Unrolled, since an engine optimises each assignment for the keys that it has seen there. The one assignment in a
    // loop would see every key, and take the slow path.
    if (length > 0) made[keys[0]] = value();
    if (length > 1) made[keys[1]] = value();
    if (length > 2) made[keys[2]] = value();
    if (length > 3) made[keys[3]] = value();
    if (length > 4) made[keys[4]] = value();
    if (length > 5) made[keys[5]] = value();
    for (let i = 6; i < length; i++) made[keys[i]] = value();
    if (hasGaps) closeGaps(made, keys);
    return made;
  }

  function closeGaps(made: Fields, keys: string[]): void {
    for (const key of keys) {
      if (made[key] === LATER) each(1, (item) => setField(made, key, item));
      else setField(made, key, made[key]);
    }
  }

  function dictionary(): Fields {
    // With no prototype it is a hash table from the start, so rare keys make no hidden classes and meet no setter.
    const made = keep(Object.create(null));
    pairs((key, item) => setField(made, key, item));
    afterContents(() => Object.setPrototypeOf(made, Object.prototype));
    return made;
  }

  function fields(target: object): object {
    pairs((key, item) => define(target, key, item, true));
    return target;
  }

  /** Kept apart from `value`, which recurses, and whose frame must be small. */
  function rare(tag: number): unknown {
    switch (tag) {
      case Tag.DICTIONARY:
        return dictionary();
      case Tag.COPIED_VIEW: {
        const index = uint();
        const { buffer, length } = new Uint8Array(block());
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
      case Tag.BIGINT:
        return BigInt(value() as string);
      case Tag.ABSENT:
        hasGaps = true;
        return ABSENT;
      case Tag.CUT:
        // Stay on the tag, so that each enclosing container also sees that the part has ended.
        at--;
        hasGaps = true;
        return LATER;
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
    if (!attached) decoder.failure ??= [notReceivable()];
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
    items,
    classes: indexClasses(options.classes),
    keep,
    keepResult,
    each,
    pairs,
    afterContents,
    fields,
    block,
  };
  return decoder;
}

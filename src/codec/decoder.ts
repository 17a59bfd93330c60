import { StrettoError } from "../core/errors.ts";
import { NodeBuffer } from "../core/platform.ts";
import { errorClasses, type Fields, viewNames } from "./builtins.ts";
import { type ClassEntry, type Classes, indexClasses } from "./classes.ts";
import { type Memory, NO_MEMORY } from "./memory.ts";
import { Reader } from "./reader.ts";
import { makeShape, type Shape, SLOTS } from "./shapes.ts";
import * as Tag from "./tags.ts";

/** What a `Decoder` needs from its link. */
export interface DecoderOptions {
  classes?: Classes | undefined;
  /** Reads what `writeHandle` wrote. */
  readHandle(): unknown;
}

interface ViewClass {
  new (buffer: ArrayBuffer, offset: number, length: number): object;
  BYTES_PER_ELEMENT?: number;
}

/** What `Tag.ABSENT` reads as, until its field is removed. */
const ABSENT = {};

/** Makes an own property, whatever the object inherits. */
function define(target: object, key: string, value: unknown, enumerable: boolean): void {
  Object.defineProperty(target, key, { value, enumerable, writable: true, configurable: true });
}

/** Turns the messages of one `Encoder` back into values. */
export class Decoder extends Reader {
  /** The list of the latest message that had one, for the caller to take away. */
  list: unknown[] | undefined;
  /** In an array, since anything can be thrown. */
  failure: [unknown] | undefined;
  #options: DecoderOptions;
  #classes: Map<unknown, ClassEntry>;
  #shapes: Shape[] = new Array(SLOTS);
  /** This message's objects, in the order of their tags. */
  #seen: unknown[] | undefined;
  #attachments: Iterator<unknown> | undefined;
  #hasAbsent = false;

  constructor(options: DecoderOptions) {
    super();
    this.#options = options;
    this.#classes = indexClasses(options.classes);
  }

  /**
   * Reads what `Encoder.message` wrote, and returns its head. If an instance cannot be made, it carries on, and leaves
   * the first such error in `failure`. Without memory, the head and the list are the attachments.
   */
  message(memory: Memory | undefined, start: number, attachments: unknown[] | undefined, hasList: boolean): unknown {
    if (!memory) {
      this.list = attachments?.[1] as unknown[] | undefined;
      return attachments?.[0];
    }
    this.memory = memory;
    this.at = start;
    this.#attachments = attachments?.values();
    const head = this.value();
    if (hasList) this.list = this.#fill(new Array(this.uint()));
    // Nothing of the message is kept.
    this.memory = NO_MEMORY;
    this.bundle = "";
    this.used = this.bundleEnd = 0;
    this.#hasAbsent = false;
    this.#seen = this.#attachments = undefined;
    return head;
  }

  /** Reads what `value` wrote. */
  value(): unknown {
    const tag = this.memory.bytes[this.at++];
    if (tag >= Tag.SMALL_INT) return tag - Tag.SMALL_INT;
    if (tag >= Tag.SHORT_STRING) return this.text(tag - Tag.SHORT_STRING);
    if (tag === Tag.FLOAT) return this.float();
    if (tag === Tag.INT) {
      this.at += 4;
      return this.memory.view.getInt32(this.at - 4, true);
    }
    if (tag <= Tag.FALSE) return tag === Tag.TRUE;
    // Plain data goes round `#other`, whose large frame would limit its depth.
    if (tag === Tag.SHAPED) return this.#record(this.#shapes[this.byte()]);
    if (tag === Tag.ARRAY) return this.#fill(this.#keep(new Array(this.uint())));
    return tag === Tag.DICTIONARY ? this.#fields() : this.#other(tag);
  }

  /** Gives what is in `failure`, and empties that. */
  takeFailure(): unknown {
    const error = this.failure?.[0];
    this.failure = undefined;
    return error;
  }

  /** Takes the next attachment. */
  attachment(): unknown {
    return this.#attachments?.next().value;
  }

  #list(): unknown[] {
    return this.#fill(new Array(this.uint()));
  }

  #keep<T>(object: T): T {
    this.#seen ??= [];
    this.#seen.push(object);
    return object;
  }

  #fill(list: unknown[]): unknown[] {
    for (let i = 0; i < list.length; i++) list[i] = this.value();
    return list;
  }

  #record({ keys, Plain }: Shape): Fields {
    const record = this.#keep(new Plain());
    for (let i = 0; i < keys.length; i++) {
      const value = this.value();
      // An engine specialises each assignment to the keys that it meets. A single one would meet them all.
      if (i === 0) record[keys[0]] = value;
      else if (i === 1) record[keys[1]] = value;
      else if (i === 2) record[keys[2]] = value;
      else if (i === 3) record[keys[3]] = value;
      else if (i === 4) record[keys[4]] = value;
      else if (i === 5) record[keys[5]] = value;
      else record[keys[i]] = value;
    }
    if (this.#hasAbsent) for (const key of keys) if (record[key] === ABSENT) delete record[key];
    return record;
  }

  /** Reads fields into `target`, or else into a new plain object. */
  #fields(target?: object): object {
    // With no prototype it is a hash table from the start, so rare keys make no hidden classes and meet no setter.
    const record = target ?? this.#keep(Object.create(null));
    for (let left = this.uint(); left > 0; left--) {
      const key = this.value() as string;
      const value = this.value();
      if (value === ABSENT) continue;
      if (target) define(target, key, value, true);
      else record[key] = value;
    }
    return target ?? Object.setPrototypeOf(record, Object.prototype);
  }

  #other(tag: number): unknown {
    switch (tag) {
      case Tag.NULL:
        return null;
      case Tag.UNDEFINED:
        return undefined;
      case Tag.STRING:
        return this.text(this.uint());
      case Tag.SEEN:
        return this.#seen?.[this.uint()];
      case Tag.NUMBERS:
        return this.#numbers(this.#keep(new Array(this.uint())));
      case Tag.NEW_SHAPE: {
        const slot = this.byte();
        const shape = makeShape(this.#list() as string[]);
        this.#shapes[slot] = shape;
        return this.#record(shape);
      }
      case Tag.BIGINT: {
        const digits = this.value() as string;
        return digits[0] === "-" ? -BigInt(`0x${digits.slice(1)}`) : BigInt(`0x${digits}`);
      }
      case Tag.ABSENT:
        this.#hasAbsent = true;
        return ABSENT;
      case Tag.ATTACHED_STRING:
        return this.attachment();
      case Tag.ATTACHED:
        return this.#keep(this.attachment());
      case Tag.SPARSE:
        return this.#fields(this.#keep(new Array(this.uint())));
      case Tag.MAP: {
        const map = this.#keep(new Map());
        for (let left = this.uint(); left > 0; left -= 2) map.set(this.value(), this.value());
        return map;
      }
      case Tag.SET: {
        const set = this.#keep(new Set());
        for (let left = this.uint(); left > 0; left--) set.add(this.value());
        return set;
      }
      case Tag.DATE:
        return this.#keep(new Date(this.value() as number));
      case Tag.REGEXP:
        return this.#keep(new RegExp(this.value() as string, this.value() as string));
      case Tag.BOXED:
        return this.#keep(Object(this.value()));
      case Tag.ERROR:
        return this.#error();
      case Tag.BUFFER:
        return this.#keep(this.#buffer());
      case Tag.INSTANCE: {
        const entry = this.#class(false);
        const instance = this.#fields(this.value() as object);
        return entry ? Object.setPrototypeOf(instance, entry[1]) : instance;
      }
      default: {
        // These are made from values that follow them, but are numbered first.
        this.#keep(undefined);
        const seen = this.#seen as unknown[];
        const index = seen.length - 1;
        seen[index] =
          tag === Tag.VIEW ? this.#view() : tag === Tag.CUSTOM ? this.#custom() : this.#options.readHandle();
        return seen[index];
      }
    }
  }

  #numbers(list: number[]): number[] {
    for (let i = 0; i < list.length; i++) list[i] = this.float();
    return list;
  }

  #buffer(): ArrayBuffer {
    const maximum = this.uint();
    const size = this.uint();
    const buffer = new ArrayBuffer(size, maximum ? { maxByteLength: maximum - 1 } : undefined);
    new Uint8Array(buffer).set(this.block(size));
    return buffer;
  }

  #view(): object | undefined {
    const index = this.uint();
    const offset = this.uint();
    const size = this.uint();
    const buffer = this.value() as ArrayBuffer;
    if (index === 0 && NodeBuffer) return NodeBuffer.from(buffer, offset, size);
    const View = index ? ((globalThis as Fields)[viewNames[index]] as ViewClass) : Uint8Array;
    return new View(buffer, offset, size / (View.BYTES_PER_ELEMENT ?? 1));
  }

  #error(): Error {
    const { prototype } = errorClasses[this.uint()];
    const args = this.#list() as string[];
    const error = this.#keep(
      args.length > 0 ? new DOMException(...args) : Object.setPrototypeOf(new Error(), prototype),
    );
    for (let left = this.uint(); left > 0; left--) {
      // Undefined for what the original inherited, which needs a property only where this one inherits otherwise.
      const enumerable = this.value();
      const key = this.value() as string;
      const value = this.value();
      if (enumerable !== undefined || error[key] !== value) define(error, key, value, enumerable === true);
    }
    return error;
  }

  #class(isCustom: boolean): ClassEntry | undefined {
    const name = this.value();
    const entry = this.#classes.get(name);
    if (entry && !entry[2] !== isCustom) return entry;
    this.failure ??= [
      new StrettoError("NOT_CLONEABLE", `Cannot receive a ${name}. List it in classes the same way at both ends.`),
    ];
    return undefined;
  }

  #custom(): unknown {
    const custom = this.#class(true)?.[2];
    const data = this.value();
    try {
      // After a failure the data may be incomplete, and the message is lost anyway.
      if (!this.failure) return custom?.decode(data);
    } catch (error) {
      this.failure = [error];
    }
    return undefined;
  }
}

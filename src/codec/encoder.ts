import { NodeBuffer } from "../core/platform.ts";
import {
  baseName,
  contentOf,
  errorClasses,
  errorIndex,
  type Fields,
  PURE_BASE,
  valuesOf,
  viewIndex,
} from "./builtins.ts";
import { type ClassEntry, type Classes, indexClasses } from "./classes.ts";
import { BULK_BYTES, BULK_CHARS, BULK_WIDE_CHARS, FEW_KEYS, MAX_DEPTH, PACKED_NUMBERS } from "./limits.ts";
import { NO_MEMORY, type Room } from "./memory.ts";
import { bytesOf, notCloneable, tooDeep } from "./refusals.ts";
import { Seen } from "./seen.ts";
import { FRESH, ShapeCache } from "./shapes.ts";
import * as Tag from "./tags.ts";
import { marks, takeMark } from "./transfer.ts";
import { Writer } from "./writer.ts";

/** What an `Encoder` needs from its link. */
export interface EncoderOptions {
  classes?: Classes | undefined;
  /** The most that a message may take, bulk attachments included and transfers not. */
  maxBytes: number;
  /** Whether all pure data goes in the bytes, whatever its size. */
  inline?: boolean;
  /**
   * Asked, once a message, about each function, SharedArrayBuffer and object of a class that the codec does not know.
   * Either writes it and returns true, or writes nothing and returns false.
   */
  writeHandle(value: object): boolean;
}

/** Whether a string is faster by the port. Engines answer the pattern at once for text stored a byte to a character. */
const isBulk = (string: string): boolean =>
  string.length >= BULK_CHARS || (string.length >= BULK_WIDE_CHARS && /[\u0100-\uffff]/.test(string));

/** Turns values into messages for one `Decoder`, which must read every message that is not rolled back, in order. */
export class Encoder extends Writer {
  /** What must go beside the bytes, by postMessage. */
  attachments: unknown[] | undefined;
  /** The transfer list of that postMessage. */
  transfers: object[] | undefined;
  /** The bytes that the attachments are known to hold, whether they are copied or moved. */
  attachedBytes = 0;
  #options: EncoderOptions;
  #classes: Map<unknown, ClassEntry>;
  #shapes = new ShapeCache();
  #seen: Seen | undefined;
  #moved: Set<object> | undefined;
  /** The instances whose `encode` data is being written. The reader cannot make them before it is complete. */
  #encoding: object[] = [];
  readonly #inline: boolean;
  #depth = 0;
  readonly #marks = marks();

  constructor(options: EncoderOptions) {
    super(options.maxBytes);
    this.#options = options;
    this.#classes = indexClasses(options.classes);
    this.#inline = !!options.inline;
  }

  /**
   * Writes a message: any value, and perhaps a list that has no identity of its own, such as the arguments of a call.
   * It starts in `room` if that has memory. Call `clear` once it is sent, and `rollback` if it throws or is not sent.
   */
  message(room: Room, head: unknown, list?: unknown[]): void {
    if (room.memory) {
      this.memory = room.memory;
      this.start = this.at = room.start;
      this.limit = room.limit;
    }
    try {
      this.value(head);
      if (list) {
        this.uint(list.length);
        for (let i = 0; i < list.length; i++) this.value(list[i]);
      }
    } catch (error) {
      // Each engine has its own words for a stack overflow.
      throw error instanceof Error && /^(Maximum call stack|too much recursion)/.test(error.message)
        ? tooDeep()
        : error;
    }
    if (this.bundle) this.flush();
    if (this.at - this.start + this.beside > this.maxBytes) this.checkSize(0);
    if (this.#moved?.size) this.transfers = [...this.#moved];
  }

  /** Adds an attachment, which the reader takes with `attachment`. */
  attach(value: unknown): void {
    this.attachments ??= [];
    this.attachments.push(value);
  }

  /** Lets go of the message. */
  clear(): void {
    this.memory = NO_MEMORY;
    this.start = this.at = this.limit = this.beside = this.attachedBytes = 0;
    this.#seen = this.#moved = this.attachments = this.transfers = undefined;
  }

  /** Gives up a message that will not be sent. */
  rollback(): void {
    // The reader needs no notice, since a slot is defined again before its next use.
    this.#shapes = new ShapeCache();
    this.#encoding = [];
    this.#depth = 0;
    this.bundle = "";
    this.clear();
  }

  /** Writes any value. The common primitives are written here, in little enough code to be inlined. */
  value(value: unknown): void {
    if (this.at + 9 > this.limit) this.grow(9);
    const { at } = this;
    const { bytes } = this.memory;
    this.at = at + 1;
    if (typeof value === "number") {
      if ((value | 0) !== value || (value === 0 && 1 / value < 0)) {
        bytes[at] = Tag.FLOAT;
        this.memory.view.setFloat64(at + 1, value, true);
        this.at = at + 9;
      } else if (value & ~127) {
        bytes[at] = Tag.INT;
        this.memory.view.setInt32(at + 1, value, true);
        this.at = at + 5;
      } else bytes[at] = Tag.SMALL_INT + value;
    } else if (typeof value === "string" && value.length < Tag.SMALL_INT - Tag.SHORT_STRING) {
      bytes[at] = Tag.SHORT_STRING + value.length;
      this.text(value);
    } else if (typeof value === "boolean") bytes[at] = value ? Tag.TRUE : Tag.FALSE;
    else {
      this.at = at;
      if (typeof value === "object" && value) this.#object(value);
      else this.#other(value);
    }
  }

  #list(list: unknown[]): void {
    this.uint(list.length);
    for (const item of list) this.value(item);
  }

  #other(value: unknown): void {
    if (value === null) this.byte(Tag.NULL);
    else if (value === undefined) this.byte(Tag.UNDEFINED);
    else if (typeof value === "function") this.#object(value);
    else if (typeof value === "string") {
      if (this.#inline || !isBulk(value)) {
        this.#head(Tag.STRING, value.length);
        this.text(value);
      } else {
        this.charge(value.length);
        this.attachedBytes += value.length;
        this.#attached(Tag.ATTACHED_STRING, value);
      }
    } else if (typeof value === "bigint") {
      this.byte(Tag.BIGINT);
      this.value(value.toString(16));
    } else throw notCloneable(String(value));
  }

  #head(tag: number, n: number): void {
    this.byte(tag);
    this.uint(n);
  }

  #attached(tag: number, value: unknown): void {
    this.byte(tag);
    this.attach(value);
  }

  #move(item: object): void {
    this.#moved ??= new Set();
    if (item instanceof ArrayBuffer && !this.#moved.has(item)) this.attachedBytes += bytesOf(item).length;
    this.#moved.add(item);
  }

  // The methods that recurse keep few variables and leave the rest to helpers: a worker's stack can be small.
  #object(value: object): void {
    if (!this.#isNew(value)) return;
    if (++this.#depth > MAX_DEPTH) throw tooDeep();
    const prototype = Object.getPrototypeOf(value);
    if (prototype === Object.prototype && typeof value === "object") this.#record(value as Fields);
    else if (prototype === Array.prototype && Array.isArray(value)) this.#array(value);
    else {
      if (++this.#depth > MAX_DEPTH) throw tooDeep();
      this.#instance(value, prototype);
      this.#depth--;
    }
    this.#depth--;
  }

  /** Uses up the object's mark. If this message has met the object before, writes a reference and returns false. */
  #isNew(value: object): boolean {
    if (this.#marks.count > 0) for (const item of takeMark(value)) this.#move(item);
    if (!this.#seen) {
      this.#seen = new Seen(value);
      return true;
    }
    if (this.#seen.add(value)) return true;
    if (this.#encoding.includes(value)) throw notCloneable("an instance that its encode() returns", "Break the cycle");
    this.#head(Tag.SEEN, this.#seen.indexOf(value));
    return false;
  }

  #record(record: Fields): void {
    const keys = this.#shapes.keys(record);
    const isShaped = this.#shape(keys);
    let i = 0;
    if (isShaped && keys.length <= FEW_KEYS) {
      // Engines read `record[key]` by position inside for-in. It parts from `keys` only at inherited or deleted keys.
      for (const key in record) {
        if (key !== keys[i]) break;
        this.value(record[key]);
        i++;
      }
    }
    for (; i < keys.length; i++) {
      if (!isShaped) this.value(keys[i]);
      const value = record[keys[i]];
      if (value === undefined && !(keys[i] in record)) this.byte(Tag.ABSENT);
      else this.value(value);
    }
  }

  /** Starts a record, and returns whether the reader knows its keys. */
  #shape(keys: string[]): boolean {
    const slot = this.#shapes.find(keys);
    if (slot < 0) {
      this.#head(Tag.DICTIONARY, keys.length);
      return false;
    }
    this.byte(slot < FRESH ? Tag.SHAPED : Tag.NEW_SHAPE);
    this.byte(slot & (FRESH - 1));
    if (slot >= FRESH) this.#list(keys);
    return true;
  }

  #array(array: unknown[]): void {
    const values = this.#startArray(array);
    for (let i = 0; i < values.length; i++) this.value(values[i]);
  }

  /** Starts an array, and returns the values that are left to write. */
  #startArray(array: unknown[]): unknown[] {
    const length = array.length;
    const values = valuesOf(array);
    let isDense = values.length === length;
    let isNumeric = length >= PACKED_NUMBERS;
    for (let i = 0; isDense && i < length; i++) {
      isDense = i in array;
      if (typeof values[i] !== "number") isNumeric = false;
    }
    if (!isDense) {
      const keys = Object.keys(array);
      this.#head(Tag.SPARSE, length);
      this.uint(keys.length);
      // Getters have run once already. Only if they changed the keys must they run again.
      return keys.flatMap((key, i) => [key, keys.length === values.length ? values[i] : Reflect.get(array, key)]);
    }
    this.#head(isNumeric ? Tag.NUMBERS : Tag.ARRAY, length);
    if (!isNumeric) return values;
    this.room(length * 8);
    const { at } = this;
    const { view } = this.memory;
    for (let i = 0; i < length; i++) view.setFloat64(at + i * 8, values[i] as number, true);
    this.at += length * 8;
    return [];
  }

  /** Writes anything but a plain object or array of this realm. */
  #instance(value: object, prototype: object | null): void {
    const base = typeof value === "function" ? "Function" : baseName(prototype);
    const entry = this.#classes.get(prototype);
    if (entry) {
      const [name, , custom] = entry;
      this.byte(custom ? Tag.CUSTOM : Tag.INSTANCE);
      this.value(name);
      if (custom) {
        this.#encoding.push(value);
        this.value(custom.encode(value));
        this.#encoding.pop();
      } else {
        const isBuiltin = this.#builtin(value, base);
        if (!isBuiltin) this.#record(value as Fields);
        const fields = isBuiltin && !/^(Array|TypedArray|String|Error)$/.test(base) ? Object.entries(value) : [];
        this.uint(fields.length);
        for (const item of fields.flat()) this.value(item);
      }
    } else if (!this.#builtin(value, base)) {
      this.byte(Tag.HANDLE);
      if ((prototype || base) && this.#options.writeHandle(value)) return;
      this.at--;
      if (/^(Function|Symbol|Promise|Weak(Map|Set|Ref))$/.test(base)) throw notCloneable(`a ${base}`);
      if (base && !PURE_BASE.test(base)) this.#attached(Tag.ATTACHED, value);
      else this.#record(value as Fields);
    }
  }

  /** Writes `value` and returns true if it is one of the language's own kinds of data. */
  #builtin(value: object, base: string): boolean {
    if (Array.isArray(value)) this.#array(value);
    else if (ArrayBuffer.isView(value)) this.#view(value);
    else if (base === "Error") this.#error(value as Error & Fields);
    else {
      const content = contentOf(value, base);
      if (content === undefined) return false;
      if (base === "ArrayBuffer") this.#buffer(value as ArrayBuffer);
      else if (base === "RegExp") {
        this.byte(Tag.REGEXP);
        this.value((content as RegExp).source);
        this.value((content as RegExp).flags);
      } else if (base === "Map" || base === "Set") {
        this.#head(base === "Map" ? Tag.MAP : Tag.SET, (content as unknown[]).length);
        for (const item of content as unknown[]) this.value(item);
      } else {
        this.byte(base === "Date" ? Tag.DATE : Tag.BOXED);
        this.value(content);
      }
    }
    return true;
  }

  #error(error: Error & Fields): void {
    const index = errorIndex(Object.getPrototypeOf(error));
    const keys = [...new Set(["stack", "name", "message", ...Object.getOwnPropertyNames(error)])];
    const values = keys.map((key) => error[key]);
    this.#head(Tag.ERROR, index);
    // A DOMException takes its name and message only from its constructor.
    const isDom = errorClasses[index] === DOMException;
    this.#list(isDom ? [values[2], values[1]] : []);
    this.uint(keys.length);
    keys.forEach((key, i) => {
      this.value(Object.getOwnPropertyDescriptor(error, key)?.enumerable);
      this.value(key);
      this.value(values[i]);
    });
  }

  #buffer(buffer: ArrayBuffer): void {
    if (!this.#inline && this.#moved?.has(buffer)) this.#attached(Tag.ATTACHED, buffer);
    else this.#copy(bytesOf(buffer), buffer.resizable ? buffer.maxByteLength + 1 : 0);
  }

  /** Writes a buffer that holds a copy of `bytes`. */
  #copy(bytes: Uint8Array, maximum: number): void {
    const size = bytes.length;
    if (size < BULK_BYTES || this.#inline || maximum) {
      this.#head(Tag.BUFFER, maximum);
      this.uint(size);
      this.block(bytes);
    } else {
      this.charge(size);
      const copy = new Uint8Array(bytes).buffer;
      this.#move(copy);
      this.#attached(Tag.ATTACHED, copy);
    }
  }

  #view(view: ArrayBufferView): void {
    const bytes = bytesOf(view);
    const buffer = view.buffer;
    const index = viewIndex(view);
    // Node's small Buffers are slices of a pool, which must stay here.
    if (index === 0 && buffer.byteLength === NodeBuffer?.poolSize && bytes.length < buffer.byteLength) {
      this.#moved?.delete(buffer);
    }
    const keepsPlace = this.#moved?.has(buffer) || baseName(Object.getPrototypeOf(buffer)) === "SharedArrayBuffer";
    this.#head(Tag.VIEW, index);
    this.uint(keepsPlace ? view.byteOffset : 0);
    this.uint(bytes.length);
    if (keepsPlace) this.#object(buffer);
    else {
      // The reader counts the copy as an object, so take a number for it.
      this.#seen?.add(bytes);
      this.#copy(bytes, 0);
    }
  }
}

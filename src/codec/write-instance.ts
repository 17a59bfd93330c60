import { isSharedBuffer, NodeBuffer } from "../core/platform.ts";
import { baseName, contentOf, errorClasses, errorIndex, type Fields, PURE_BASE, viewIndex } from "./builtins.ts";
import { BULK_BYTES } from "./limits.ts";
import { bytesOf, notCloneable } from "./refusals.ts";
import * as Tag from "./tags.ts";
import type { Writer } from "./types.ts";

/** Writes anything but a plain object or array of this realm. */
export function writeInstance(writer: Writer, object: object, prototype: object | null): void {
  const { uint, value, unfinished } = writer;
  const base = typeof object === "function" ? "Function" : baseName(prototype);
  const entry = writer.classes.get(prototype);
  if (entry) {
    const [name, , custom] = entry;
    uint(custom ? Tag.CUSTOM : Tag.INSTANCE);
    value(name);
    if (custom) {
      unfinished.push(object);
      value(custom.encode(object));
      unfinished.pop();
      return;
    }
    const isBuiltin = writeBuiltin(writer, object, base);
    if (!isBuiltin) writer.plain(object);
    const fields = isBuiltin && !/^(Array|TypedArray|String|Error)$/.test(base) ? Object.entries(object) : [];
    writer.items(fields.flat());
  } else if (!writeBuiltin(writer, object, base) && !((prototype || base) && writer.handle(object))) {
    if (/^(Function|Symbol|Promise|Weak(Map|Set|Ref))$/.test(base)) throw notCloneable(`a ${base}`);
    if (base && !PURE_BASE.test(base)) writeAttached(writer, object);
    else writer.plain(object);
  }
}

function writeAttached({ uint, attach }: Writer, object: object): void {
  uint(Tag.ATTACHED);
  attach(object);
}

/** Writes an object and returns true if it is one of the language's own kinds of data. */
function writeBuiltin(writer: Writer, object: object, base: string): boolean {
  const { uint, value } = writer;
  if (Array.isArray(object)) writer.plain(object);
  else if (ArrayBuffer.isView(object)) writeView(writer, object);
  else if (base === "Error") writeError(writer, object as Error & Fields);
  else {
    const content = contentOf(object, base);
    if (content === undefined) return false;
    if (base === "ArrayBuffer") writeBuffer(writer, object as ArrayBuffer);
    else if (base === "RegExp") {
      uint(Tag.REGEXP);
      value((content as RegExp).source);
      value((content as RegExp).flags);
    } else if (base === "Map" || base === "Set") {
      uint(base === "Map" ? Tag.MAP : Tag.SET);
      writer.items(content as unknown[]);
    } else {
      uint(base === "Date" ? Tag.DATE : Tag.BOXED);
      value(content);
    }
  }
  return true;
}

function writeError({ uint, items }: Writer, error: Error & Fields): void {
  const index = errorIndex(Object.getPrototypeOf(error));
  const keys = [...new Set(["stack", "name", "message", ...Object.getOwnPropertyNames(error)])];
  const values = keys.map((key) => error[key]);
  uint(Tag.ERROR);
  uint(index);
  // A DOMException takes its name and message only from its constructor.
  items(errorClasses[index] === DOMException ? [values[2], values[1]] : []);
  items(keys.flatMap((key, i) => [Object.getOwnPropertyDescriptor(error, key)?.enumerable, key, values[i]]));
}

function writeBuffer(writer: Writer, buffer: ArrayBuffer): void {
  const bytes = bytesOf(buffer);
  if (!writer.inline && writer.moved.has(buffer)) writeAttached(writer, buffer);
  else if (bytes.length < BULK_BYTES || writer.inline || buffer.resizable) {
    writer.uint(Tag.BUFFER);
    writer.uint(buffer.resizable ? buffer.maxByteLength + 1 : 0);
    writer.block(bytes);
  } else writeAttached(writer, copyToMove(writer, bytes));
}

/** A large buffer is copied once, and the copy is transferred. */
function copyToMove(writer: Writer, bytes: Uint8Array): ArrayBuffer {
  writer.charge(bytes.length);
  const { buffer } = new Uint8Array(bytes);
  writer.moved.add(buffer);
  return buffer;
}

/** Writes a view: with its own bytes only, unless its buffer is shared or transferred. */
export function writeView(writer: Writer, view: ArrayBufferView): void {
  const { uint, moved } = writer;
  const bytes = bytesOf(view);
  const { length, buffer } = bytes;
  const index = viewIndex(view);
  // Node's small Buffers are slices of a pool, which must stay here.
  if (index === 0 && buffer.byteLength === NodeBuffer?.poolSize && length < buffer.byteLength) moved.delete(buffer);
  const keepsPlace = moved.has(buffer) || isSharedBuffer(buffer);
  const isCopiedIn = !keepsPlace && (length < BULK_BYTES || writer.inline);
  uint(isCopiedIn ? Tag.COPIED_VIEW : Tag.VIEW);
  uint(index);
  if (isCopiedIn) writer.block(bytes);
  else {
    uint(keepsPlace ? view.byteOffset : 0);
    uint(length);
    writer.value(keepsPlace ? buffer : copyToMove(writer, bytes));
  }
}

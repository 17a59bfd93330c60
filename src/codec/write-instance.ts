import { isSharedBuffer, NodeBuffer, threads } from "../core/platform.ts";
import {
  baseName,
  contentOf,
  DOM_EXCEPTION,
  type ErrorProperty,
  errorIndex,
  type Fields,
  PURE_BASE,
  viewIndex,
} from "./builtins.ts";
import { writeAttached, writeHost } from "./host.ts";
import { BULK_BYTES } from "./limits.ts";
import { bytesOf } from "./refusals.ts";
import * as Tag from "./tags.ts";
import type { Writer } from "./types.ts";

/** Writes anything but a plain object or array of this realm. */
export function writeInstance(writer: Writer, object: object, prototype: object | null): void {
  const { uint, value, unfinished } = writer;
  const base = typeof object === "function" ? "Function" : baseName(prototype);
  let listed = prototype;
  // An error is sent as its nearest listed class, since a catch block asks for that by `instanceof`.
  while (base === "Error" && listed && !writer.classes.has(listed)) listed = Object.getPrototypeOf(listed);
  const entry = writer.classes.get(listed);
  if (entry) {
    const [name, , custom] = entry;
    uint(custom ? Tag.CUSTOM : Tag.INSTANCE);
    value(name);
    if (custom) {
      unfinished.push(object);
      writer.items([custom.encode(object), ...(listed === prototype ? [] : propertiesOf(writer, object as Fields))]);
      unfinished.pop();
      return;
    }
    const isBuiltin = writeBuiltin(writer, object, base);
    if (!isBuiltin) writer.plain(object);
    const fields = isBuiltin && !/^(Array|TypedArray|String|Error)$/.test(base) ? Object.entries(object) : [];
    writer.items(fields.flat(), true);
  } else if (!writeBuiltin(writer, object, base) && (writer.moved.has(object) || !writer.handle(object))) {
    if (base && !PURE_BASE.test(base)) writeHost(writer, object, prototype as object, base);
    else writer.plain(object);
  }
}

/** Writes an object and returns true if it is one of the language's own kinds of data. */
function writeBuiltin(writer: Writer, object: object, base: string): boolean {
  const { uint, value } = writer;
  if (Array.isArray(object)) writer.plain(object);
  else if (ArrayBuffer.isView(object)) writeView(writer, object);
  else if (base === "Error") writeError(writer, object as Fields);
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
      writer.contents(content as unknown[], base === "Map");
    } else {
      uint(base === "Date" ? Tag.DATE : Tag.BOXED);
      value(content);
    }
  }
  return true;
}

function writeError(writer: Writer, error: Fields): void {
  const index = errorIndex(Object.getPrototypeOf(error));
  writer.uint(Tag.ERROR);
  writer.uint(index);
  // A DOMException takes its name and message only from its constructor.
  writer.items(index === DOM_EXCEPTION ? [error.message, error.name] : []);
  writer.items(propertiesOf(writer, error));
}

/**
 * An error's properties, less those that cannot be sent. Since those are left out, any error can be sent, so a trial
 * (`canSend`) skips the properties.
 */
function propertiesOf(writer: Writer, error: Fields): ErrorProperty[] {
  const properties: ErrorProperty[] = [];
  for (const key of writer.isTrial ? [] : new Set(["stack", "name", "message", ...Object.getOwnPropertyNames(error)])) {
    try {
      const value = error[key];
      const isSendable = typeof value === "string" || writer.canSend(value);
      if (isSendable) properties.push([key, value, Object.getOwnPropertyDescriptor(error, key)?.enumerable]);
    } catch {
      // Its getter throws.
    }
  }
  return properties;
}

function writeBuffer(writer: Writer, buffer: ArrayBuffer): void {
  const bytes = bytesOf(buffer);
  if (!writer.inline && writer.moved.has(buffer)) writeAttached(writer, buffer);
  else if (buffer.resizable && canAttach(writer)) attachResizable(writer, buffer, buffer);
  else if (bytes.length < BULK_BYTES || writer.inline) {
    writer.uint(Tag.BUFFER);
    writer.uint(buffer.resizable ? buffer.maxByteLength + 1 : 0);
    writer.block(bytes);
  } else writeAttached(writer, copyToMove(writer, bytes));
}

/** A browser's thread cannot read its port while it is blocked. */
const canAttach = ({ inline }: Writer): boolean => !inline || !!threads;

/**
 * Leaves a resizable buffer, or a view of one, for the platform to clone: JavaScript cannot tell whether a view tracks
 * its buffer's length. If a message has both a view and its buffer, both are attached, so they arrive still joined.
 */
function attachResizable(writer: Writer, object: object, buffer: ArrayBuffer): void {
  if (buffer.resizable && !writer.moved.has(buffer)) writer.charge(buffer.byteLength);
  writeAttached(writer, object);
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
  if (index > 0 && canAttach(writer) && ((buffer as ArrayBuffer).resizable || (buffer as SharedArrayBuffer).growable)) {
    attachResizable(writer, view, buffer as ArrayBuffer);
    return;
  }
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
    writer.items([keepsPlace ? buffer : copyToMove(writer, bytes)]);
  }
}

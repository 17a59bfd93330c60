import { TextDecoder, TextEncoder } from "../core/globals.ts";
import { BULK_CHARS, BULK_WIDE_CHARS, IDLE_BYTES } from "./limits.ts";

/*
 * A call to the platform's text coder costs more than a short string does, so strings are joined into bundles, and a
 * string's own place in the message has only its length. After a bundle's first string, four bytes are reserved for the
 * distance from there to the bundle. The bundle itself is written when the next one opens, or the part or message ends.
 * It is 0 and a block of ASCII, or else its length and two aligned bytes for each character. That is UTF-16 rather than
 * UTF-8, because it keeps lone surrogates.
 */

/** Whether a text takes two bytes for a character. It may have to read all of it. */
export const isWide = (text: string): boolean => /[\u0100-\uffff]/.test(text);

/** Whether a string is faster by the port. */
export function isBulk(text: string): boolean {
  return text.length >= BULK_CHARS || (text.length >= BULK_WIDE_CHARS && isWide(text));
}

/** Browsers let neither of the platform's coders touch shared memory, so both use this. */
let scratch: Uint8Array | undefined;
let encoder: TextEncoder | undefined;
let decoder: TextDecoder | undefined;

function privateBytes(length: number): Uint8Array {
  scratch ??= new Uint8Array(IDLE_BYTES);
  return length > IDLE_BYTES ? new Uint8Array(length) : scratch.subarray(0, length);
}

/** A byte for each character, good until the next call of either function. Undefined if the text is not ASCII. */
export function encodeAscii(text: string): Uint8Array | undefined {
  const bytes = privateBytes(text.length);
  encoder ??= new TextEncoder();
  // Text in another script mostly shows that in any one character, so test one before encoding all of it in vain.
  return text.charCodeAt(1) < 128 && encoder.encodeInto(text, bytes).read === text.length ? bytes : undefined;
}

/** The text that `encodeAscii` made these bytes from. */
export function decodeAscii(bytes: Uint8Array): string {
  const copy = privateBytes(bytes.length);
  copy.set(bytes);
  decoder ??= new TextDecoder();
  return decoder.decode(copy);
}

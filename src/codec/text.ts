import { IDLE_BYTES } from "./limits.ts";

/* ASCII text to bytes and back, by the platform's coders. Browsers let neither touch shared memory, so both use this. */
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
  return encoder.encodeInto(text, bytes).read === text.length ? bytes : undefined;
}

/** The text that `encodeAscii` made these bytes from. */
export function decodeAscii(bytes: Uint8Array): string {
  const copy = privateBytes(bytes.length);
  copy.set(bytes);
  decoder ??= new TextDecoder();
  return decoder.decode(copy);
}

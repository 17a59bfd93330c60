import { StrettoError } from "../core/errors.ts";
import { MAX_DEPTH } from "./limits.ts";

/** The error for a value that no message can carry. */
export const notCloneable = (what: string, fix = "Leave it out, or send plain data"): StrettoError =>
  new StrettoError("NOT_CLONEABLE", `Cannot send ${what}. ${fix}.`);

/** The error for a value that nests too deep. */
export const tooDeep = (): StrettoError =>
  new StrettoError("TOO_LARGE", `The value nests deeper than ${MAX_DEPTH} levels or the stack allows. Flatten it.`);

/** The error for a message that is over the limit. */
export const tooLarge = (maxBytes: number): StrettoError =>
  new StrettoError(
    "TOO_LARGE",
    `The message is over ${maxBytes} bytes. Split it, transfer its buffers or raise maxMessageBytes.`,
  );

/** A view on a buffer, which cannot be made once the buffer is detached. */
export function bytesOf(source: ArrayBufferLike | ArrayBufferView): Uint8Array {
  try {
    return ArrayBuffer.isView(source)
      ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
      : new Uint8Array(source);
  } catch {
    throw notCloneable("a detached buffer", "Copy it before it is transferred");
  }
}

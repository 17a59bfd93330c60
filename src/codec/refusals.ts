import { advice, StrettoError } from "../core/errors.ts";
import { MAX_DEPTH } from "./limits.ts";

/** The error for a value that no message can carry. */
export const notCloneable = (what: string, fix = advice("Leave it out.")): StrettoError =>
  new StrettoError("NOT_CLONEABLE", `Cannot send ${what}.${fix}`);

/** The error for a value that the platform would not deliver, such as shared memory from another process. */
export const notReceivable = (): StrettoError =>
  new StrettoError("NOT_CLONEABLE", `Cannot receive a value from another process or origin.${advice("Leave it out.")}`);

/** The error for a value that nests too deep. */
export const tooDeep = (): StrettoError =>
  new StrettoError(
    "TOO_LARGE",
    `The value nests deeper than ${MAX_DEPTH} levels or the stack allows.${advice("Flatten it.")}`,
  );

/** The error for a message that is over the limit. */
export const tooLarge = (maxBytes: number): StrettoError =>
  new StrettoError(
    "TOO_LARGE",
    `The message is over maxMessageBytes, ${maxBytes} bytes.${advice("Split it, transfer its buffers or raise the limit.")}`,
  );

/** One step of a path: `.owner`, `[3]`, or `[?]` for the key of a Map that is neither text nor a number. */
export const stepTo = (key: unknown): string =>
  typeof key === "string" ? `.${key}` : `[${typeof key === "number" ? key : "?"}]`;

/**
 * Gives the error to report for one that was thrown during encoding. A stack overflow becomes `TOO_LARGE`, and a
 * `NOT_CLONEABLE` gets `path`, the place in the value, added to its message. Any other is left as it is.
 */
export function explain(error: unknown, path: string): unknown {
  const { code, message } = Object(error) as StrettoError;
  // Each engine has its own message for a stack overflow. They are not matched by a regular expression: the stack may
  // still be nearly full here, and V8 ends the process if it runs out of stack while compiling one.
  if (message?.startsWith?.("Maximum call stack") || message === "too much recursion") return tooDeep();
  return code === "NOT_CLONEABLE"
    ? new StrettoError(
        code,
        message.replace(/\.( |$)|$/, (end) => ` at ${path}${end}`),
      )
    : error;
}

/** A view on a buffer, which cannot be made once the buffer is detached. */
export function bytesOf(source: ArrayBufferLike | ArrayBufferView): Uint8Array {
  try {
    return ArrayBuffer.isView(source)
      ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
      : new Uint8Array(source);
  } catch {
    throw notCloneable("a detached buffer", advice("Copy it before it is transferred."));
  }
}

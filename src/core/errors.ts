/** Why Stretto refused or gave up on something. */
export type ErrorCode =
  | "BAD_OPTION"
  | "UNSUPPORTED"
  | "UNKNOWN_METHOD"
  | "NOT_CLONEABLE"
  | "TOO_LARGE"
  | "CLOSED"
  | "WORKER_FAILED"
  | "TIMEOUT"
  | "DEADLINE_MISSED"
  | "QUEUE_FULL"
  | "DEADLOCK";

/** An error that Stretto itself raised. Branch on `code`; the message names the cause and the fix. */
export class StrettoError extends Error {
  /** What went wrong. */
  declare readonly code: ErrorCode;

  /** Makes an error with a code, and with a `cause` if one is given. */
  constructor(code: ErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.name = "StrettoError";
    this.code = code;
  }

  /** Makes `instanceof StrettoError` hold for the errors of another copy of the package too. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    // biome-ignore lint/complexity/noThisInStatic: a subclass inherits this method, and must stay exact.
    return super[Symbol.hasInstance](value) || (this === StrettoError && (value as Error)?.name === "StrettoError");
  }
}

/** The error for something that cannot be done here. */
export function unsupported(message: string): StrettoError {
  return new StrettoError("UNSUPPORTED", message);
}

/**
 * Marks the last sentence of an error's message, which says what to do. The production bundle for browsers drops it to
 * stay small, so the rest of the message must name the cause. Pass only a string literal: the build finds these calls
 * by a pattern.
 */
export function advice(sentence: string): string {
  return ` ${sentence}`;
}

import { StrettoError } from "../core/errors.ts";
import type { Target } from "../protocol.ts";

export const NO_SHARED_MEMORY = "The link has no shared memory. Check its transport, and capabilities() at both ends.";

/** The error for a call whose callee is blocked on this thread. */
export function deadlockError(): StrettoError {
  return new StrettoError("DEADLOCK", "The other end is blocked on a call to this one. Use notify, or call later.");
}

/** The error for an answer that could not even say why it was not sent. */
export function overflowError(): StrettoError {
  return new StrettoError("TOO_LARGE", "The answer is too large. Raise maxMessageBytes.");
}

/** The error for using a callback or a stub after its release. */
export function releasedError(): StrettoError {
  return new StrettoError("CLOSED", "This callback or stub was released.");
}

/** How errors name what was called. */
export function targetName(target: Target): string {
  return typeof target === "string" ? target : "callback";
}

/** Adds the stack of `site` to that of an error. */
export function addCallStack(error: unknown, site: Error): void {
  // V8 starts a stack with a line for the name, and other engines do not.
  if (error instanceof Error) error.stack += `\nCalled from:\n${site.stack?.replace("Error\n", "")}`;
}

/** Adds the stack of the running code to what a call rejects with, unless other calls may reject with the same error. */
export function withCallStack<T>(call: Promise<T>, isShared: (error: Error) => boolean): Promise<T> {
  const site = new Error();
  return call.catch((error) => {
    if (!isShared(error)) addCallStack(error, site);
    throw error;
  });
}

import { StrettoError } from "../core/errors.ts";
import type { Target } from "../protocol.ts";

export const NO_SHARED_MEMORY =
  "The link has no shared memory. Check its transport, and capabilities() on both threads.";

/** The error for a call whose callee is blocked on this thread. */
export function deadlockError(): StrettoError {
  return new StrettoError("DEADLOCK", "The other end is blocked on a call to this one. Use notify, or call later.");
}

/** The error for an answer that could not even say why it was not sent. */
export function overflowError(): StrettoError {
  return new StrettoError("TOO_LARGE", "The answer is over the limit. Raise maxMessageBytes.");
}

/** The error for using a callback after its release. */
export function releasedError(): StrettoError {
  return new StrettoError("CLOSED", "This callback was released. Release it after its last use.");
}

/** How errors name what was called. */
export function targetName(target: Target): string {
  return typeof target === "string" ? target : "callback";
}

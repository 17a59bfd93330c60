import { StrettoError } from "../core/errors.ts";
import type { Target } from "../protocol.ts";

/** The error for a call whose callee is blocked on this thread. */
export function deadlockError(): StrettoError {
  return new StrettoError(
    "DEADLOCK",
    "The other end is blocked on a call to this one, so it cannot answer. Use notify, or call after that has returned.",
  );
}

/** The error for an answer that could not even say why it was not sent. */
export function overflowError(): StrettoError {
  return new StrettoError("TOO_LARGE", "The call's result or error is over the limit. Raise maxMessageBytes.");
}

/** The error for using a callback after its release. */
export function releasedError(): StrettoError {
  return new StrettoError("CLOSED", "This callback was released. Release it only after its last use.");
}

/** How errors name what was called. */
export function targetName(target: Target): string {
  return typeof target === "string" ? target : "callback";
}

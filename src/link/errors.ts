import { advice, StrettoError } from "../core/errors.ts";
import type { Target } from "../protocol.ts";

export const NO_SHARED_MEMORY = `The link has no shared memory.${advice("Check its transport, and capabilities() at both ends.")}`;

/** The error for a call whose callee is blocked on this thread. */
export function deadlockError(): StrettoError {
  return new StrettoError(
    "DEADLOCK",
    `The other end is blocked on a call to this one.${advice("Use notify, or call later.")}`,
  );
}

/** The error for an answer that could not be sent, when the error that said why was over the size limit too. */
export function overflowError(): StrettoError {
  return new StrettoError("TOO_LARGE", `The answer is too large.${advice("Raise maxMessageBytes.")}`);
}

/** The error for using a callback or a stub after its release. */
export function releasedError(): StrettoError {
  return new StrettoError("CLOSED", "This callback or stub was released.");
}

/** How errors name what was called. */
export function targetName(target: Target): string {
  return typeof target === "string" ? target : "callback";
}

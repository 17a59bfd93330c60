import { advice, StrettoError } from "../core/errors.ts";
import { structuredClone } from "../core/globals.ts";
import { isSharedBuffer } from "../core/platform.ts";

/** The error for a value that the platform refused to clone. */
export function cloneRefused(cause: unknown): StrettoError {
  const message = `Cannot send a value (${(cause as Error).message}).${advice("Leave it out, or transfer it.")}`;
  return new StrettoError("NOT_CLONEABLE", message, { cause });
}

/**
 * For a list that can only be posted later: clones it and detaches the transfers at once, as posting would. Returns the
 * copy and its transfer list. Throws `NOT_CLONEABLE` if the platform refuses.
 */
export function cloneForLater(list: unknown[], transfer: unknown[]): [list: unknown[], transfer: unknown[]] {
  // Safari's structuredClone copies shared memory instead of sharing it.
  const shared = list.map((item) => isSharedBuffer((item as DataView | undefined)?.buffer ?? item));
  try {
    const [copies, moved] = structuredClone([list.map((item, i) => shared[i] || item), transfer], {
      transfer: transfer as Transferable[],
    });
    return [copies.map((copy, i) => (shared[i] ? list[i] : copy)), moved];
  } catch (error) {
    throw cloneRefused(error);
  }
}

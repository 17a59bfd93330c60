import { ofThread } from "./thread.ts";
import type { TransferHandler } from "./types.ts";

/** What a function threw, as transfer handlers are shown it. */
class ThrownValue {
  readonly value: unknown;

  constructor(value: unknown) {
    this.value = value;
  }
}

/** Copies of the package share their handlers, so they must share this class too. */
export const Thrown: typeof ThrownValue = ofThread("thrown.1", ThrownValue);

/**
 * Apps that build on this handler read and extend `isError` and `value`, so those have the form that comlink gives
 * them.
 */
interface SentThrow {
  isError: boolean;
  /** An error's name, message and stack, or any other thrown value as it is. */
  value: unknown;
  /** The error itself, which a link delivers with its class, its cause and its fields. */
  error?: Error;
}

/** The built-in transfer handler `"throw"`. */
export const throwHandler: TransferHandler<ThrownValue, SentThrow> = {
  canHandle: (value) => value instanceof Thrown,
  serialize({ value }) {
    if (!(value instanceof Error)) return [{ isError: false, value }, []];
    const { name, message, stack } = value;
    return [{ isError: true, value: { name, message, stack }, error: value }, []];
  },
  deserialize({ isError, value, error }) {
    if (!isError) throw value;
    const thrown = error instanceof Error ? error : new Error();
    for (const [key, field] of Object.entries(value as object)) {
      if (thrown[key as keyof Error] === field) continue;
      // Assignment would fail on a DOMException, whose fields are getters.
      Object.defineProperty(thrown, key, { value: field, writable: true, enumerable: true, configurable: true });
    }
    throw thrown;
  },
};

import { onAbort } from "../core/abort.ts";
import type { StrettoError } from "../core/errors.ts";
import { DISPOSE } from "../core/platform.ts";
import type { PullResult } from "../protocol.ts";
import type { Outgoing } from "./outgoing.ts";
import type { Callable } from "./remote-state.ts";

/**
 * How many items are asked for at a time. The number doubles whenever a batch ends with the reader waiting for more, so
 * a slow reader stays at the minimum.
 */
const MIN_BATCH = 8;
const MAX_BATCH = 256;
/** How long leaving a loop waits for the producer's `finally` (ms). The producer may be stuck in an `await`. */
const END_PATIENCE = 250;

type Step = IteratorResult<unknown>;

const dropped: FinalizationRegistry<() => void> = /* @__PURE__ */ new FinalizationRegistry((stopWatching) =>
  stopWatching(),
);

/** Reads a generator on the other thread, a bounded number of items ahead. */
export class StreamReader implements AsyncIterableIterator<unknown> {
  readonly #outgoing: Outgoing;
  /** The link's `Handles.flowing`. */
  readonly #flowing: Set<number>;
  readonly #handle: number;
  /**
   * Keeps the stream's handle borrowed. If the app drops the reader, this is collected too, which releases the handle
   * and so ends the generator.
   */
  readonly #callback: Callable;
  #items: unknown[] = [];
  readonly #waiting: Array<(step: Step | Promise<Step>) => void> = [];
  #batch = MIN_BATCH;
  /**
   * How many items of the latest batch have arrived. The next batch is asked for once at most half as many are unread.
   */
  #received = 0;
  #pulling = false;
  /** Set once no more items will come. Gives what `next()` returns after the last item: the end, or a rejection. */
  #ending: (() => Step | Promise<Step>) | undefined;
  #stopWatching: (() => void) | undefined;

  constructor(outgoing: Outgoing, flowing: Set<number>, handle: number, callback: Callable) {
    this.#outgoing = outgoing;
    this.#flowing = flowing;
    this.#handle = handle;
    this.#callback = callback;
  }

  get [Symbol.toStringTag](): string {
    return "AsyncGenerator";
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  next(): Promise<Step> {
    this.#outgoing.streamReads++;
    const step =
      this.#items.length > 0
        ? Promise.resolve({ value: this.#items.shift(), done: false })
        : new Promise<Step>((resolve) => (this.#ending ? resolve(this.#takeEnding()) : this.#waiting.push(resolve)));
    this.#pull();
    return step;
  }

  async return(value?: unknown): Promise<Step> {
    await this.#stop(undefined, () => ({ value: undefined, done: true }));
    return { value: await value, done: true };
  }

  async throw(error: unknown): Promise<Step> {
    await this.return();
    throw error;
  }

  /** Makes a signal end the stream. */
  follow(signal: AbortSignal): void {
    // The signal may live for ever, and must not keep a dropped reader from being collected.
    const reference = new WeakRef(this);
    const abort = (): void => {
      const reader = reference.deref();
      if (reader) reader.#stop(signal.reason, () => Promise.reject(signal.reason)).catch(console.error);
    };
    if (signal.aborted) abort();
    else {
      this.#stopWatching = onAbort(signal, abort);
      dropped.register(this, this.#stopWatching, this);
    }
  }

  #pull(): void {
    if (this.#pulling || this.#ending || this.#items.length > this.#received >> 1) return;
    this.#pulling = true;
    this.#received = 0;
    this.#flowing.add(-this.#handle);
    this.#outgoing.callHandle(this.#handle, [this.#batch], undefined, this.#receive).then(
      (result) => {
        this.#pulling = false;
        if (result) this.#finish(() => ({ value: (result as PullResult)?.[0], done: true }));
        else if (this.#waiting.length > 0) {
          this.#batch = Math.min(this.#batch * 2, MAX_BATCH);
          this.#pull();
        }
      },
      (error) => this.#finish(() => Promise.reject(error)),
    );
  }

  readonly #receive = (value: unknown): void => {
    if (this.#ending) return;
    this.#received++;
    if (this.#waiting.length > 0) this.#waiting.shift()?.({ value, done: false });
    else this.#items.push(value);
  };

  /** Ends the stream from this side, and drops what was read ahead. */
  async #stop(reason: unknown, ending: () => Step | Promise<Step>): Promise<void> {
    this.#items = [];
    if (this.#ending) {
      this.#ending = ending;
      return;
    }
    const stopped = this.#outgoing.callHandle(this.#handle, [0, reason], { timeout: END_PATIENCE });
    this.#finish(ending);
    try {
      await stopped;
    } catch (error) {
      if ((error as StrettoError | undefined)?.name !== "StrettoError") throw error;
    }
  }

  #finish(ending: () => Step | Promise<Step>): void {
    if (this.#ending) return;
    this.#ending = ending;
    this.#stopWatching?.();
    this.#stopWatching = undefined;
    dropped.unregister(this);
    (this.#callback as unknown as Record<symbol, Callable>)[DISPOSE]();
    while (this.#waiting.length > 0) this.#waiting.shift()?.(this.#takeEnding());
  }

  #takeEnding(): Step | Promise<Step> {
    const ending = this.#ending as () => Step | Promise<Step>;
    this.#ending = () => ({ value: undefined, done: true });
    return ending();
  }
}

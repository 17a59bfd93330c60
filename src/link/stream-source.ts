import { ActiveJob, enterJob, runningJob } from "../core/job.ts";
import { now } from "../core/platform.ts";
import { ITEM, type Pull, type PullResult } from "../protocol.ts";
import type { IncomingJob } from "./incoming-job.ts";
import type { Status } from "./status.ts";
import type { Wire } from "./wire.ts";

type AnyGenerator = Generator<unknown, unknown, undefined> | AsyncGenerator<unknown, unknown, undefined>;

/** What crosses as a stream. Node's streams have `destroy`. */
type Streamable = Partial<AnyGenerator & AsyncIterable<unknown>> & { destroy?(): void };

/** A batch ends early at this many bytes, and after this many ms, so that other calls get their turn. */
const BATCH_BYTES = 1 << 18;
const BATCH_TIME = 2;

/** Whether a value is a generator or an async generator object. */
export function isGenerator(value: unknown): value is AnyGenerator {
  const tag = (value as AnyGenerator | undefined)?.[Symbol.toStringTag as never];
  return tag === "Generator" || tag === "AsyncGenerator";
}

/** Whether a value crosses as a stream: it is a generator, or any async iterable. */
export function isStream(value: object): value is Streamable {
  return isGenerator(value) || typeof (value as Streamable)[Symbol.asyncIterator] === "function";
}

/** Runs a generator or an async iterable for a reader on the other thread, only as far as the reader has asked. */
export class StreamSource {
  readonly #wire: Wire;
  readonly #source: Streamable;
  /** An iterable's iterator is made only at the first read, since making it may lock the source or set it flowing. */
  #iterator: Iterator<unknown> | AsyncIterator<unknown> | undefined;
  readonly #job: ActiveJob;
  #ended = false;

  constructor(status: Status, wire: Wire, source: Streamable) {
    this.#wire = wire;
    this.#source = source;
    if (isGenerator(source)) this.#iterator = source;
    this.#job = status.answering ?? new ActiveJob();
    status.answering = undefined;
  }

  /**
   * What the reader calls. Sends up to `count` items, each as it is made, and gives the generator's result in a list
   * if it has finished. A count of 0 ends the generator early.
   */
  readonly pull = async (...[count, reason]: Pull): Promise<PullResult> => {
    const { id } = runningJob() as IncomingJob;
    this.#iterator ??= (this.#source as AsyncIterable<unknown>)[Symbol.asyncIterator]();
    if (count === 0) return this.#end(reason);
    const until = now() + BATCH_TIME;
    let bytes = 0;
    for (let made = 1; made <= count && bytes < BATCH_BYTES && !this.#ended; made++) {
      const outer = enterJob(this.#job);
      let step: IteratorResult<unknown> | Promise<IteratorResult<unknown>>;
      try {
        step = this.#iterator.next();
      } finally {
        enterJob(outer);
      }
      if ("then" in step) step = await step;
      if (step.done) {
        this.#ended = true;
        return [step.value];
      }
      try {
        bytes += this.#wire.send(ITEM, id, step.value);
      } catch (error) {
        await this.#end(error);
        throw error;
      }
      if (now() > until) break;
    }
    return undefined;
  };

  /** Ends the generator when no reader is left to hear what its `finally` throws. Resolves when it has ended. */
  abandon(reason?: unknown): Promise<unknown> {
    // The reader may have called `return` already, and `#end` then does nothing. An async generator settles a second
    // `return` only after the first, so this waits for its `finally` in either case.
    return this.#end(reason)
      .then(() => isGenerator(this.#source) && this.#source.return(undefined))
      .catch(console.error);
  }

  /**
   * Aborts the stream's job, and then calls `return`. An async generator that is in an `await` acts on `return` only at
   * its next `yield`, and the abort may be what ends that `await`.
   */
  async #end(reason: unknown): Promise<undefined> {
    if (this.#ended) return;
    this.#ended = true;
    this.#job.abort(reason);
    // An iterable that nobody has read is not destroyed. It may be something that the app still uses, such as a socket
    // that happened to be a field of the value that was sent.
    if (!this.#iterator) return;
    // The iterator of a Node stream acts on `return` only after a pending read, which may never end. `destroy` ends it.
    this.#source.destroy?.();
    await this.#iterator.return?.(undefined);
  }
}

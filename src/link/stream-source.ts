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
  /** An iterable is asked for it only by the first read, as that may lock it or set it flowing. */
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
    // An async generator answers a second `return` only once it has finished with the first.
    return this.#end(reason)
      .then(() => isGenerator(this.#source) && this.#source.return(undefined))
      .catch(console.error);
  }

  /** The abort comes first: an async generator hears of `return` only at its next `yield`, and may need waking. */
  async #end(reason: unknown): Promise<undefined> {
    if (this.#ended) return;
    this.#ended = true;
    this.#job.abort(reason);
    // A stream that nobody has read is left as it is: it may have been in the message only by the way, like a socket.
    if (!this.#iterator) return;
    // The iterator of a Node stream hears of `return` only between two reads.
    this.#source.destroy?.();
    await this.#iterator.return?.(undefined);
  }
}

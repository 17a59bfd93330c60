import { ActiveJob, enterJob, runningJob } from "../core/job.ts";
import { now } from "../core/platform.ts";
import { ITEM, type Pull, type PullResult } from "../protocol.ts";
import type { IncomingJob } from "./incoming-job.ts";
import type { Status } from "./status.ts";
import type { Wire } from "./wire.ts";

export type AnyGenerator = Generator<unknown, unknown, undefined> | AsyncGenerator<unknown, unknown, undefined>;

/** A batch ends early at this many bytes, and after this many ms, so that other calls get their turn. */
const BATCH_BYTES = 1 << 18;
const BATCH_TIME = 2;

/** Whether a value is a generator or an async generator object. */
export function isGenerator(value: unknown): value is AnyGenerator {
  const tag = (value as AnyGenerator | undefined)?.[Symbol.toStringTag as never];
  return tag === "Generator" || tag === "AsyncGenerator";
}

/** Runs a generator for a reader on the other thread, only as far as the reader has asked. */
export class StreamSource {
  readonly #status: Status;
  readonly #wire: Wire;
  readonly #generator: AnyGenerator;
  readonly #job: ActiveJob;
  #ended = false;

  constructor(status: Status, wire: Wire, generator: AnyGenerator) {
    this.#status = status;
    this.#wire = wire;
    this.#generator = generator;
    this.#job = status.answering ?? new ActiveJob();
    status.answering = undefined;
  }

  /**
   * What the reader calls. Sends up to `count` items, each as it is made, and gives the generator's result in a list
   * if it has finished. A count of 0 ends the generator early.
   */
  readonly pull = async (...[count, reason]: Pull): Promise<PullResult> => {
    const { id } = runningJob() as IncomingJob;
    if (count === 0) return this.#end(reason);
    const until = now() + BATCH_TIME;
    let bytes = 0;
    for (let made = 1; made <= count && bytes < BATCH_BYTES && !this.#ended; made++) {
      const outer = enterJob(this.#job);
      let step: IteratorResult<unknown> | Promise<IteratorResult<unknown>>;
      try {
        step = this.#generator.next();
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

  /** Ends the generator when no reader is left to hear what its `finally` throws. */
  abandon(reason?: unknown): void {
    this.#status.finishFirst(this.#end(reason).catch(console.error));
  }

  /** The abort comes first: an async generator hears of `return` only at its next `yield`, and may need waking. */
  async #end(reason: unknown): Promise<undefined> {
    if (this.#ended) return;
    this.#ended = true;
    this.#job.abort(reason);
    await this.#generator.return(undefined);
  }
}

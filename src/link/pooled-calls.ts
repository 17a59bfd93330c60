import { OPEN_IN_CROWD, POOLED_CALL } from "../protocol.ts";
import type { Channel } from "../transport/channel.ts";
import { threadPump } from "../transport/pump.ts";
import type { IncomingJob } from "./incoming-job.ts";

/**
 * Runs a pool's calls inside a worker, at most `limit` at a time. A handler that is awaiting still counts. Each call is
 * claimed before it starts, since the pool may have taken it back.
 */
export class PooledCalls {
  /** The claim words, which `JOIN_POOL` in `protocol.ts` explains. Undefined without shared memory. */
  claims: Int32Array | undefined = undefined;
  limit = 1;
  readonly #channel: Channel;
  readonly #start: (job: IncomingJob, args: unknown[]) => void;
  /** By id, in the order sent. */
  readonly #waiting = new Map<number, [job: IncomingJob, args: unknown[]]>();
  /** The calls that have started and are not answered. */
  #running = 0;

  constructor(channel: Channel, start: (job: IncomingJob, args: unknown[]) => void) {
    this.#channel = channel;
    this.#start = start;
  }

  /** Starts a call now, or once it is its turn. */
  add(job: IncomingJob, args: unknown[]): void {
    if (job.kind === POOLED_CALL && (this.#running >= this.limit || this.#waiting.size > 0))
      this.#waiting.set(job.id, [job, args]);
    else {
      this.#running++;
      this.#start(job, args);
    }
  }

  /** The job of a call that waits for its turn. */
  findWaiting(id: number): IncomingJob | undefined {
    return this.#waiting.get(id)?.[0];
  }

  /** Takes a call for this worker, just before its handler. Returns false if the pool has taken it back. */
  claim(id: number): boolean {
    const { claims } = this;
    if (!claims || id >= claims.length) return true;
    const claim = Atomics.exchange(claims, id, 0);
    if (claim !== 0) this.#channel.crowded = claim === OPEN_IN_CROWD;
    return claim !== 0;
  }

  /** A call has been answered. */
  ended(): void {
    if (--this.#running < this.limit && this.#waiting.size > 0) threadPump().defer(this.#startNext);
  }

  end(): void {
    this.#waiting.clear();
  }

  readonly #startNext = (): void => {
    const [next] = this.#waiting.values();
    if (!next || this.#running >= this.limit) return;
    this.#waiting.delete(next[0].id);
    this.#running++;
    this.#start(...next);
  };
}

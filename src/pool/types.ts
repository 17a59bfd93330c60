import type { StrettoError } from "../core/errors.ts";
import type { Durations } from "../core/histogram.ts";
import type { JobOptions } from "../core/job-options.ts";
import type { LinkOptions } from "../link/options.ts";
import type {
  ArgumentsOf,
  AsyncDispose,
  Link,
  Members,
  MethodName,
  Remote,
  ResultOf,
  UnknownApi,
} from "../link/types.ts";

/** The options of `createPool`. Link options apply to each worker's link. */
export interface PoolOptions<Api = UnknownApi> extends LinkOptions {
  /** The most workers, up to 1,024. The default is the number of usable cores, or `minSize` if that is more. */
  readonly size?: number | undefined;
  /** The workers that start at once and never retire. The default is `size`; the rest start on demand. */
  readonly minSize?: number | undefined;
  /** How long a worker beyond `minSize` may be idle before it retires, in ms. The default is 30,000. */
  readonly idleTimeout?: number | undefined;
  /**
   * Which of the workers that can take a call gets it. The default is `"least-busy"`.
   * That one, with shared memory, keeps short calls with one worker while it keeps up, where waking another would cost
   * more. Whatever `wait` says, no link spins while busy workers take every core, or while calls overlap that come from
   * separate events.
   */
  readonly strategy?: "least-busy" | "round-robin" | "random" | undefined;
  /** The most calls that may wait for a worker. Past that they reject with `QUEUE_FULL`. There is no default limit. */
  readonly maxQueue?: number | undefined;
  /** Prepares each worker, new or replaced. It is awaited before the worker takes calls. */
  readonly setup?: ((link: Link<Api>) => unknown) | undefined;
  /**
   * Cleans up a healthy worker. It is awaited, for up to `startTimeout`, before the worker is ended, unless by force.
   */
  readonly teardown?: ((link: Link<Api>) => unknown) | undefined;
  /** Told of each death, failed start and failed `teardown`. The error's `cause` has what was thrown. */
  readonly onWorkerError?: ((error: StrettoError) => unknown) | undefined;
  /** How many calls may be under way in one worker while they await, up to 1,024. The default is 1. */
  readonly callsPerWorker?: number | undefined;
  /**
   * A worker is replaced after this many calls, which is not a death. By default it never is.
   * It then gets no more, not even urgent ones, and gives up its place when it has answered them. It finishes its
   * streams and its `teardown` beside its replacement, and counts in `stats().workers` until then. One with a stub does
   * not retire.
   */
  readonly retireAfter?: number | undefined;
  /**
   * How long an aborted call may run on before its worker is replaced, in ms. By default it never is. Meanwhile that
   * worker gets no further call.
   *
   * With `callsPerWorker` above 1 or a scheduler, a call may be sent to a busy worker, and be lost if that is killed.
   * So a call that the pool could not take back is sent only once the worker has answered a probe, which shows that it
   * is not stuck. The call counts as under way from then on.
   */
  readonly killAfter?: number | undefined;
}

/** The options of one call to a pool. */
export interface PoolCallOptions extends JobOptions {
  /** Calls with the same key run on the same worker, one at a time, in order. */
  readonly key?: string | number | undefined;
}

/** The options of `map`. Job options apply to each item, from when it is submitted. */
export interface MapOptions extends PoolCallOptions {
  /** Whether results come in the order of the items (the default), or as they finish. */
  readonly ordered?: boolean | undefined;
  /** The most items that are taken and not yet read. The default is four for each call that can be under way. */
  readonly concurrency?: number | undefined;
  /** Called as each item finishes. `total` is known for an array, a set or a map. */
  readonly onProgress?: ((done: number, total: number | undefined) => void) | undefined;
}

/** An API's methods, run once on every worker. */
export type RemoteBroadcast<Api> = Members<Api, "gathered", never>;

/** What a pool holds, and has done so far. Times are in ms. */
export interface PoolStats {
  /** Workers that run, are starting or are retiring. */
  readonly workers: number;
  /** Workers that have a call or a stream. */
  readonly busy: number;
  /** Calls that wait for a worker. */
  readonly queued: number;
  /** Calls that returned. */
  readonly completed: number;
  /** Calls that threw, were aborted or lost their worker. */
  readonly failed: number;
  /** Calls that were refused with `QUEUE_FULL`. */
  readonly rejected: number;
  /** Calls that settled after their deadline, dropped ones included. */
  readonly missedDeadlines: number;
  /** Workers that died, or were killed. */
  readonly deaths: number;
  /** The share of the workers' lives that they had a call or a stream, from 0 to 1. */
  readonly utilisation: number;
  /** From a call until its worker was free for it. */
  readonly waitTime: Durations;
  /** From then until its answer was back. */
  readonly runTime: Durations;
}

/** The members of a `Pool`. */
export interface PoolMembers<Api> {
  /** The workers' methods. Each call runs on one worker, at most once. */
  readonly call: Remote<Api>;
  /** The same methods, with job options and a `key`. */
  with(options: PoolCallOptions): Remote<Api>;
  /** The same methods, run at the same time on every worker that has been started. */
  readonly broadcast: RemoteBroadcast<Api>;
  /** Calls a method with each item. It takes items only as results are read, and cancels the rest if the loop ends. */
  map<Name extends MethodName<Api>>(
    name: Name,
    items: Iterable<ArgumentsOf<Api[Name]>[0]> | AsyncIterable<ArgumentsOf<Api[Name]>[0]>,
    options?: MapOptions,
  ): AsyncGenerator<ResultOf<Api[Name]>, void, undefined>;
  /** Resolves when the queue has room for a call. Make that call at once. Rejects if the pool is closed or down. */
  capacity(): Promise<void>;
  /** Resolves when the first `minSize` workers can take calls, or rejects with why one could not start. */
  readonly ready: Promise<void>;
  /** What the pool holds now, and has done so far. */
  stats(): PoolStats;
  /** Closes the pool, and turns to force if it has not finished in `timeout` ms. */
  close(options: { readonly timeout: number | undefined; readonly force?: boolean | undefined }): Promise<void>;
  /**
   * Refuses new calls, waits for the others and their streams, and ends the workers. With `force` it rejects them with
   * `CLOSED` instead.
   */
  close(options?: { readonly force?: boolean | undefined }): Promise<void>;
}

/** Workers that share one queue, and whose methods are `Api`. */
export type Pool<Api = UnknownApi> = PoolMembers<Api> & AsyncDispose;

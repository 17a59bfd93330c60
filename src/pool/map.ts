import { onAbort } from "../core/abort.ts";
import { StrettoError } from "../core/errors.ts";
import type { ActiveJob } from "../core/job.ts";
import { resolveJob } from "../core/job-options.ts";
import { releaseDelivery } from "../link/release.ts";
import { StreamReader } from "../link/stream-reader.ts";
import type { Task } from "./pool-worker.ts";
import type { TaskTracker } from "./task-tracker.ts";
import type { MapOptions } from "./types.ts";

type Outcome = { returned: boolean; value: unknown };

/** Releases a result that nobody will read. A stream or a stub would otherwise keep its worker from retiring. */
function discard(value: unknown): void {
  if (value instanceof StreamReader) value.return().catch(console.error);
  else releaseDelivery(value as object);
}

function totalOf(items: object): number | undefined {
  if (items instanceof Set || items instanceof Map) return items.size;
  return Array.isArray(items) || ArrayBuffer.isView(items) ? (items as unknown[]).length : undefined;
}

/** A promise that one side waits on and the other resolves, any number of times. */
class Wakeup {
  #resolve: (() => void) | undefined;

  wait(): Promise<void> {
    return new Promise((resolve) => {
      this.#resolve = resolve;
    });
  }

  readonly wake = (): void => this.#resolve?.();
}

/** Runs `pool.map`. One loop submits items and another yields results, so that a slow source delays no result. */
export async function* mapItems(
  tasks: TaskTracker,
  name: string,
  items: Iterable<unknown> | AsyncIterable<unknown>,
  options: MapOptions,
  outer: ActiveJob | undefined,
): AsyncGenerator<unknown, void, undefined> {
  const {
    ordered = true,
    concurrency = 4 * tasks.settings.size * tasks.settings.callsPerWorker,
    onProgress,
    key,
    ...rest
  } = options;
  // The options may be a job, whose `signal` is a getter on its prototype. `rest` would lack it, so use `options`.
  const jobOptions = Object.keys(rest).length > 0 ? options : undefined;
  const total = totalOf(items);
  /** By the place in which they are to be read. */
  const outcomes = new Map<number, Outcome>();
  const running = new Map<number, Task>();
  const [reader, feeder] = [new Wakeup(), new Wakeup()];
  let taken = 0;
  let done = 0;
  let read = 0;
  /** Set when no more items will be taken. A failure comes after the results of the items before it. */
  let end: Outcome | undefined;
  let stopped = false;

  const finish = (index: number, returned: boolean, value: unknown): void => {
    running.delete(index);
    if (stopped) {
      discard(value);
      return;
    }
    const place = ordered ? index : done;
    outcomes.set(place, { returned, value });
    done++;
    try {
      onProgress?.(done, total);
    } catch (error) {
      discard(value);
      outcomes.set(place, { returned: false, value: error });
    }
    reader.wake();
  };

  /** Returns whether the pool took the item. */
  const submit = (item: unknown): boolean => {
    const index = taken++;
    // Through a promise, so that `onProgress` runs in the caller's context, and never in the middle of the pool's work.
    new Promise((resolve, reject) => {
      running.set(index, tasks.submit(name, [item], resolveJob(jobOptions, outer), key, resolve, reject));
    }).then(
      (value) => finish(index, true, value),
      (error) => finish(index, false, error),
    );
    return running.has(index);
  };

  const feed = async (): Promise<void> => {
    for await (const item of items) {
      while (!stopped && !tasks.refusal && !tasks.hasRoom()) await tasks.capacity.wait();
      if (stopped || !submit(item)) return;
      while (!stopped && taken - read >= concurrency) await feeder.wait();
      if (stopped) return;
    }
  };

  const signal = resolveJob(jobOptions, outer)?.signal;
  const stopWatching = signal && onAbort(signal, reader.wake);
  feed()
    .then(
      () => (end = { returned: true, value: undefined }),
      (value) => (end = { returned: false, value }),
    )
    .then(reader.wake);
  try {
    for (;;) {
      signal?.throwIfAborted();
      const outcome = outcomes.get(read) ?? (read === taken ? end : undefined);
      if (!outcome) await reader.wait();
      else if (!outcome.returned) throw outcome.value;
      else if (outcome === end) return;
      else {
        outcomes.delete(read++);
        feeder.wake();
        yield outcome.value;
      }
    }
  } finally {
    stopped = true;
    stopWatching?.();
    feeder.wake();
    const reason = running.size > 0 && new StrettoError("CLOSED", "The loop over pool.map() has ended.");
    // Abort the latest first. Aborting an earlier call can free a worker, which would be sent one of the later calls.
    for (const task of [...running.values()].reverse()) tasks.abort(task, reason);
    for (const { value } of outcomes.values()) discard(value);
  }
}

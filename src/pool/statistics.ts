import { createHistogram, type Histogram } from "../core/histogram.ts";
import { realNow } from "../core/timers.ts";
import type { PoolWorker } from "./pool-worker.ts";
import type { PoolStats } from "./types.ts";

/** What a pool has done so far. */
export class Statistics {
  completed = 0;
  failed = 0;
  rejected = 0;
  missedDeadlines = 0;
  deaths = 0;
  readonly waitTimes: Histogram = createHistogram();
  readonly runTimes: Histogram = createHistogram();
  /** The lives of the workers that have gone, and how much of those they had work. */
  #pastLives = 0;
  #pastBusyTime = 0;

  /** Counts a worker that is gone. */
  countLife(worker: PoolWorker): void {
    const time = realNow();
    this.#pastLives += time - (worker.readyAt ?? time);
    this.#pastBusyTime += busyTimeOf(worker, time);
  }

  read(workers: PoolWorker[], queued: number): PoolStats {
    const time = realNow();
    const lives = workers.reduce((sum, { readyAt = time }) => sum + time - readyAt, this.#pastLives);
    const busyTime = workers.reduce((sum, worker) => sum + busyTimeOf(worker, time), this.#pastBusyTime);
    return {
      workers: workers.length,
      busy: workers.filter(({ isBusy }) => isBusy).length,
      queued,
      completed: this.completed,
      failed: this.failed,
      rejected: this.rejected,
      missedDeadlines: this.missedDeadlines,
      deaths: this.deaths,
      utilisation: Math.min(busyTime / lives, 1) || 0,
      waitTime: this.waitTimes.read(),
      runTime: this.runTimes.read(),
    };
  }
}

function busyTimeOf({ busyTime, isBusy, changedAt }: PoolWorker, time: number): number {
  return busyTime + (isBusy ? time - changedAt : 0);
}

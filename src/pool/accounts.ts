import { createHistogram } from "../core/histogram.ts";
import { now } from "../core/platform.ts";
import type { Member, Task } from "./member.ts";
import type { Seat } from "./seat.ts";
import type { PoolStats } from "./types.ts";

/** A pool's statistics. */
export class Accounts {
  deaths = 0;
  #completed = 0;
  #failed = 0;
  #missed = 0;
  #busyTime = 0;
  /** The lives of the workers that have left. */
  #pastLives = 0;
  readonly #waits = createHistogram();
  readonly #runs = createHistogram();

  settled({ first: deadlineAt }: Task, returned: boolean, time: number): void {
    if (returned) this.#completed++;
    else this.#failed++;
    if (time >= deadlineAt) this.#missed++;
  }

  ran(waitTime: number, runTime: number): void {
    this.#waits.add(waitTime);
    this.#runs.add(runTime);
  }

  /** Counts the time that a worker has been busy since it last changed. */
  worked(member: Member, time: number): void {
    this.#busyTime += Math.max(time - member.changedAt, 0);
    member.changedAt = time;
  }

  left({ readyAt }: Member): void {
    this.#pastLives += now() - (readyAt ?? now());
  }

  read(seats: readonly Seat[], queued: number): PoolStats {
    const time = now();
    const members = seats.flatMap(({ member }) => member ?? []);
    const busy = members.filter(({ attempts }) => attempts.length > 0);
    const lives = members.reduce((sum, { readyAt = time }) => sum + time - readyAt, this.#pastLives);
    const busyTime = busy.reduce((sum, { changedAt }) => sum + time - changedAt, this.#busyTime);
    return {
      workers: members.length,
      busy: busy.length,
      queued,
      completed: this.#completed,
      failed: this.#failed,
      missedDeadlines: this.#missed,
      deaths: this.deaths,
      utilisation: Math.min(busyTime / lives, 1) || 0,
      waitTime: this.#waits.read(),
      runTime: this.#runs.read(),
    };
  }
}

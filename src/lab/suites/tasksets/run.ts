// Runs planned releases in real time.
import { createScheduler } from "../../../scheduler/index.ts";
import { realClock } from "../../measure/clock.ts";
import { expectedResult, work, workUnit } from "../../measure/work.ts";
import { countMisses, type Release } from "./releases.ts";

/** The ways of running a set. The first is the baseline. */
export const SYSTEMS = ["Plain JavaScript", "FP", "EDF"] as const;

/** Timers that run each job to its end, or the scheduler with rate-monotonic priorities, or by deadline. */
export type System = (typeof SYSTEMS)[number];

/** What one run did. Times are in ms. */
export interface Run {
  missed: number;
  /** The units of work done, those of unfinished jobs included. */
  units: number;
  jobTime: number;
  schedulerTime: number;
}

type Times = Pick<Run, "jobTime" | "schedulerTime">;

/** Time to set the timers before the first release: a fixed part, and a part for each job. */
const LEAD_MS = 20;
const LEAD_MS_PER_JOB = 0.02;

/** The clock of one run, and what its jobs did. Job number `n` starts its work from the state `n`. */
class Log {
  readonly finishes: Float64Array;
  readonly results: Int32Array;
  units = 0;
  readonly #origin: number;

  constructor(jobs: number) {
    this.finishes = new Float64Array(jobs).fill(Number.POSITIVE_INFINITY);
    this.results = new Int32Array(jobs);
    this.#origin = realClock.now() + LEAD_MS + jobs * LEAD_MS_PER_JOB;
  }

  now(): number {
    return realClock.now() - this.#origin;
  }

  until(time: number): number {
    return Math.max(time - this.now(), 0);
  }

  finish(job: number, result: number): void {
    this.finishes[job] = this.now();
    this.results[job] = result;
  }
}

/** Sets a timer for each release, and gives the function that ends the run. */
function startPlain(releases: readonly Release[], log: Log, duration: number): () => Promise<Times> {
  let jobTime = 0;
  const cancels = releases.map(({ at, units }, job) =>
    realClock.alarm(Math.ceil(log.until(at)), () => {
      const start = log.now();
      if (start > duration) return;
      log.finish(job, work(job, units));
      log.units += units;
      jobTime += log.finishes[job] - start;
    }),
  );
  return async () => {
    for (const cancel of cancels) cancel();
    return { jobTime, schedulerTime: 0 };
  };
}

function* preemptibleJob(log: Log, job: number, units: number): Generator<undefined, void> {
  let state = job;
  for (let unit = 0; unit < units; unit++) {
    state = workUnit(state);
    log.units++;
    yield;
  }
  log.finish(job, state);
}

/** Sets an alarm for each release, and gives the function that ends the run. */
function startScheduled(releases: readonly Release[], log: Log, policy: "fp" | "edf"): () => Promise<Times> {
  const scheduler = createScheduler({ policy });
  const failures: unknown[] = [];
  const onFailure = (error: { code?: string }): void => {
    if (error.code !== "CLOSED") failures.push(error);
  };
  releases.forEach(({ at, deadline, priority, units }, job) => {
    scheduler.after(log.until(at), () => {
      const options = policy === "fp" ? { priority } : { deadline: log.until(deadline) };
      scheduler.run(preemptibleJob, [log, job, units], options).catch(onFailure);
    });
  });
  return async () => {
    const { jobTime, schedulerTime } = scheduler.stats();
    await scheduler.close();
    if (failures.length > 0) throw failures[0];
    return { jobTime, schedulerTime };
  };
}

/** The longest wait between two checks of the signal, and two reports of progress, in ms. */
const WATCH_MS = 1000;

/** Runs the releases for `duration` ms, and checks the result of every job that finished. */
export async function runReleases(
  system: System,
  releases: readonly Release[],
  duration: number,
  watch: { signal?: AbortSignal; progress?(fraction: number): void } = {},
): Promise<Run> {
  const log = new Log(releases.length);
  const stop =
    system === SYSTEMS[0]
      ? startPlain(releases, log, duration)
      : startScheduled(releases, log, system === "FP" ? "fp" : "edf");
  while (log.now() < duration && !watch.signal?.aborted) {
    watch.progress?.(Math.max(log.now(), 0) / duration);
    await realClock.sleep(Math.min(log.until(duration), WATCH_MS));
  }
  const times = await stop();
  watch.signal?.throwIfAborted();
  releases.forEach(({ units }, job) => {
    if (Number.isFinite(log.finishes[job]) && log.results[job] !== expectedResult(job, units)) {
      throw new Error(`${system}: job ${job} gave a wrong result.`);
    }
  });
  return { ...times, units: log.units, missed: countMisses(releases, log.finishes, duration) };
}

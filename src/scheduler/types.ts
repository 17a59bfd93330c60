import type { Durations } from "../core/histogram.ts";
import type { JobOptions } from "../core/job-options.ts";

/** A clock and an event loop. Tests and simulations bring their own. */
export interface Host {
  /** The time in ms. It never goes back. */
  now(): number;
  /** Calls back once the event loop has had a turn. */
  turn(callback: () => void): void;
  /** Calls back after about `ms`, and returns the function that cancels that. */
  timer(callback: () => void, ms: number): () => void;
}

/** What held the thread. */
export interface Culprit {
  /** The callee, as the source has it. For a job that is not compiled, the job's name. */
  readonly name: string;
  /** The file with the call. Known only of code that is compiled with `development`. */
  readonly file?: string;
  /** The call's line in it, from 1. */
  readonly line?: number;
  /** Code that lacks a mark, native code, marked code that must run atomically, or the garbage collector. */
  readonly kind: "unmarked" | "native" | "atomic" | "gc";
}

/** A job that held the thread for over twice its slice, and over 2 ms past it. */
export interface Overrun {
  /** The job's `name`, or its function's. */
  readonly name: string;
  /** How long it held the thread, in ms. */
  readonly duration: number;
  /** Whether its function was compiled. */
  readonly compiled: boolean;
  /** What took the time, if there is evidence of that. */
  readonly culprit?: Culprit;
  /** All this in words, with the fix. */
  readonly message: string;
}

/** The options of `createScheduler`. */
export interface SchedulerOptions {
  /** Earliest deadline first (the default), fixed priority, or first in, first out. */
  readonly policy?: "edf" | "fp" | "fifo" | undefined;
  /** How long a job runs before the scheduler chooses again, in ms. The default is 1. */
  readonly slice?: number | undefined;
  /** How long jobs run before the event loop gets a turn, in ms. The default is 5. */
  readonly round?: number | undefined;
  /** The first value of the scheduler's `onOverrun`. */
  readonly onOverrun?: ((overrun: Overrun) => void) | undefined;
  /** The clock and event loop to use instead of the platform's. */
  readonly host?: Host | undefined;
}

/** The options of one job. */
export interface RunOptions extends JobOptions {
  /**
   * Fixes the budget: at most this many preemption points pass between two looks at the clock. By default the budget
   * tunes itself. It aims at eight looks a slice, with at most 16 `yield`s between two, so a generator that suddenly
   * slows down overruns once, by at most 16 steps. Where the clock is frozen, a round ends after 2,000 looks.
   */
  readonly budget?: number | undefined;
  /**
   * Jobs with one key run one at a time, in the order of their submission. Others may preempt them. It is not
   * inherited.
   */
  readonly key?: string | number | symbol | object | undefined;
}

/** What a job's promise gives: a generator's result, or else the function's. */
export type JobResult<Returned> =
  Returned extends Generator<unknown, infer Result, never> ? Awaited<Result> : Awaited<Returned>;

/** A pending `after` or `every`. */
export interface Alarm {
  /** Stops it. Safe to call at any time, and again. */
  cancel(): void;
}

/** Something that one job at a time may use. */
export interface Resource {
  /** The highest priority that a job using it may have. */
  readonly ceiling: number;
  /**
   * Runs `fn` while holding the resource. Until it ends, only jobs above the ceiling preempt this one. `fn` must not
   * await. In a generator job, pass a generator function, and `yield*` the result. The resource is freed after
   * `fn`'s `finally` blocks, or, if its generator is left unfinished, when the enclosing section or the job ends.
   */
  use<Result>(fn: () => Result): Result;
}

/** What a scheduler has done so far. Times are in ms. */
export interface SchedulerStats {
  /** Jobs that have not settled. */
  readonly pending: number;
  /** Jobs that returned. */
  readonly completed: number;
  /** Jobs that threw, or were aborted. */
  readonly failed: number;
  /** Jobs that settled after their deadline, dropped ones included. */
  readonly missedDeadlines: number;
  /** Slices that held the thread for over twice their length, and over 2 ms past it. */
  readonly overruns: number;
  /** From submission to the result, of the jobs that returned. Percentiles are at most 5% high. */
  readonly responseTime: Durations;
  /** Time spent in jobs. After a slice of under 0.02 ms, the scheduler's own work counts to the next slice. */
  readonly jobTime: number;
  /** The rest of the time in rounds: choosing jobs, accounting, and alarms' callbacks. */
  readonly schedulerTime: number;
  /** `schedulerTime` over `jobTime`. */
  readonly overhead: number;
}

/** An event in Chrome's trace format. Times are in microseconds. */
export interface TraceEvent {
  /** The job's `name`, or its function's. */
  readonly name: string;
  /** The category, by which a viewer can filter. */
  readonly cat: string;
  /** `"X"` for a slice of a job, `"I"` for a missed deadline. */
  readonly ph: "X" | "I";
  /** When it began, on the scheduler's clock. */
  readonly ts: number;
  /** How long a slice took. */
  readonly dur?: number;
  /** The process that a viewer shows it under. */
  readonly pid: number;
  /** The thread that a viewer shows it under. */
  readonly tid: number;
}

/** Runs jobs on this thread, most urgent first. Its functions can be passed around without it. */
export interface Scheduler {
  /**
   * Submits a job. A compiled function is preempted at its calls and loops. A generator function is preempted at each
   * bare `yield`, and paused by `yield promise`. Any other function is ordered, but not preempted.
   */
  run<Returned>(fn: () => Returned, args?: readonly [], options?: RunOptions): Promise<JobResult<Returned>>;
  /** Submits a job that calls `fn` with `args`. It is preempted if `fn` is compiled, or is a generator function. */
  run<Args extends readonly unknown[], Returned>(
    fn: (...args: Args) => Returned,
    args: NoInfer<Readonly<Args>>,
    options?: RunOptions,
  ): Promise<JobResult<Returned>>;
  /** Makes an event handler that submits a job with its own `this` and arguments. */
  wrap<Args extends unknown[], Returned>(
    fn: (...args: Args) => Returned,
    options?: RunOptions,
  ): (...args: Args) => Promise<JobResult<Returned>>;
  /** Calls back once, after `ms`, even while jobs are running. */
  after(ms: number, callback: (plannedAt: number) => unknown): Alarm;
  /** Calls back every `ms`, with no drift. Each period gets its call, however late. */
  every(ms: number, callback: (plannedAt: number) => unknown): Alarm;
  /** The scheduler's clock, in ms. */
  now(): number;
  /**
   * Runs `fn` with no other job and no abort in between, as `use` does for a resource with no ceiling. Sections may
   * nest.
   */
  critical<Result>(fn: () => Result): Result;
  /** Makes a resource. Its ceiling is the highest priority of any job that will use it. */
  resource(options: { readonly ceiling: number }): Resource;
  /** Hears of each job that holds the thread for over twice its slice, and over 2 ms past it. */
  onOverrun: ((overrun: Overrun) => void) | undefined;
  /** What the scheduler has done so far. */
  stats(): SchedulerStats;
  /** The latest 10,000 slices and misses. As JSON, it opens in Chrome's DevTools and in Perfetto. */
  trace(): { traceEvents: TraceEvent[] };
  /** Cancels all alarms, aborts all jobs with `CLOSED`, and resolves when they have settled. */
  close(): Promise<void>;
}

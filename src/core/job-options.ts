import { onAbort } from "./abort.ts";
import { FOR_SERVERS } from "./build.ts";
import { advice, StrettoError } from "./errors.ts";
import type { ActiveJob } from "./job.ts";
import { badOption, between, checkOptions, ofType, oneOf, type Rule } from "./options.ts";
import { now } from "./platform.ts";
import { after, atAppTime } from "./timers.ts";

/** How urgent a job is, and when to give up on it. A job made inside a job inherits deadline, priority and signal. */
export interface JobOptions {
  /** When the job should be done, in ms from now. */
  readonly deadline?: number | undefined;
  /** When the job should be done, on this thread's `performance.now()`. */
  readonly deadlineAt?: number | undefined;
  /** `"run"` (the default) finishes a late job and counts the miss. `"drop"` aborts it with `DEADLINE_MISSED`. */
  readonly onMiss?: "run" | "drop" | undefined;
  /** Higher is more urgent. The default is 0. */
  readonly priority?: number | undefined;
  /** Aborts the job, which rejects with the signal's reason. */
  readonly signal?: AbortSignal | undefined;
  /** Aborts the job with `TIMEOUT` this many ms after it was submitted, waiting included. */
  readonly timeout?: number | undefined;
  /** A label for errors and traces. */
  readonly name?: string | undefined;
}

/** Job options with defaults and inheritance applied. Times are on this thread's clock; Infinity stands for none. */
export interface JobTerms {
  deadlineAt: number;
  priority: number;
  /** When the job is aborted: at its time-out, or at its deadline if that is sooner and firm (`onMiss: "drop"`). */
  expiresAt: number;
  /** Whether it is the firm deadline that sets `expiresAt`. */
  firm: boolean;
  name: string | undefined;
  signal: AbortSignal | undefined;
}

const anyNumber: Rule = /* @__PURE__ */ between(-Infinity);

/** The rules that job options follow. */
export const JOB_RULES: Readonly<Record<keyof JobOptions, Rule>> = {
  deadline: anyNumber,
  deadlineAt: anyNumber,
  onMiss: /* @__PURE__ */ oneOf("run", "drop"),
  priority: anyNumber,
  signal: ["an AbortSignal", (value) => typeof (value as AbortSignal | null)?.throwIfAborted === "function"],
  timeout: /* @__PURE__ */ between(0),
  name: /* @__PURE__ */ ofType("string"),
};

/** Throws `BAD_OPTION` for bad job options. `rules` may add options of the caller's own. */
export function checkJobOptions(options: JobOptions, rules: Readonly<Record<string, Rule>> = JOB_RULES): void {
  // A `Job`, from any copy of the package, may be passed as options, and needs no check. A copy such as `{ ...job }`
  // has lost its methods and its signal, so it does not pass this test, and is refused below.
  if ((options as Partial<ActiveJob> | null)?.throwIfAborted && "hasTerms" in options) return;
  checkOptions(options, rules);
  if (options.deadline !== undefined && options.deadlineAt !== undefined) {
    throw badOption("Give deadline or deadlineAt, not both.");
  }
}

/** The terms of a job submitted now, with checked options, inside `outer`. Undefined if there are none at all. */
export function resolveJob(
  options: JobOptions | undefined,
  outer: ActiveJob | undefined,
  clock: () => number = now,
): JobTerms | undefined {
  const parent = outer?.hasTerms ? outer : undefined;
  if (!options && !parent) return undefined;
  const { deadline, timeout, onMiss, name, deadlineAt: at, priority, signal } = options ?? {};
  const deadlineAt = deadline === undefined ? (at ?? parent?.deadlineAt ?? Infinity) : clock() + deadline;
  const timeoutAt = timeout === undefined ? Infinity : clock() + timeout;
  const firm = onMiss === "drop" && deadlineAt < timeoutAt;
  return {
    deadlineAt,
    priority: priority ?? parent?.priority ?? 0,
    expiresAt: firm ? deadlineAt : timeoutAt,
    firm,
    name,
    // The parent may have been cancelled or timed out without its signal having fired yet. Reading `aborted` checks.
    signal: signal ?? (parent && (parent.aborted ? AbortSignal.abort(parent.signal.reason) : parent.signal)),
  };
}

/** The error for a job that is past its `expiresAt`. */
export function expiryError({ firm, name }: Pick<JobTerms, "firm" | "name">, fallbackName: string): StrettoError {
  return new StrettoError(
    firm ? "DEADLINE_MISSED" : "TIMEOUT",
    `"${name ?? fallbackName}" ${firm ? "missed its deadline" : "timed out"}.${advice("Give it more time, or less work.")}`,
  );
}

/**
 * Calls `end`, with the reason, when a job's signal aborts or its time is up: at once if the signal has aborted
 * already. Returns the function that stops watching. `setAlarm` is for a caller that has a clock of its own.
 */
export function watchTerms(
  terms: JobTerms,
  name: string,
  end: (reason: unknown, hasExpired: boolean) => void,
  setAlarm = (at: number, callback: () => void): (() => void) =>
    FOR_SERVERS ? atAppTime(at, callback) : after(at - now(), callback),
): (() => void) | undefined {
  const { signal, expiresAt } = terms;
  if (signal?.aborted) return void end(signal.reason, false);
  const stopSignal = signal && onAbort(signal, () => end(signal.reason, false));
  if (expiresAt === Infinity) return stopSignal;
  const stopAlarm = setAlarm(expiresAt, () => end(expiryError(terms, name), true));
  return () => {
    stopSignal?.();
    stopAlarm();
  };
}

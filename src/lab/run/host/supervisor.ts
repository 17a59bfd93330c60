import { hostname } from "node:os";
import { realClock } from "../../measure/index.ts";
import { type Entry, keyOf, payloadInfo, TRIP_TESTS } from "../../plan/index.ts";
import type { EntryResult, Environment } from "../../results/format.ts";
import { saveOutcome, storedResults } from "../../results/store.ts";
import { lostOutcome, type Outcome, PAUSE_BETWEEN_ENTRIES } from "../index.ts";
import { type Engine, type SessionOptions, startSession } from "./engines.ts";
import type { Notice, Order } from "./session.ts";

/** How to run a plan unattended. */
export interface PlanOptions extends Pick<Order, "added">, Pick<SessionOptions, "cores"> {
  engine: Engine;
  /** The folder of results. */
  out: string;
  /** This machine's host name by default. */
  device?: string;
  quick?: boolean;
  /** Whether to rest between entries. By default, unless `quick`. */
  pause?: boolean;
  /** `index` is that of the entry under way. */
  onProgress?(index: number, fraction: number): void;
  /** Called once an entry is on disk. */
  onResult?(result: EntryResult, index: number): void;
}

/** An engine that did not get as far as its first entry. */
export class EngineError extends Error {}

class Silence extends Error {}

/** How long an engine may take to start, in ms. */
const START_TIMEOUT = 60_000;
/** The ms added to an entry's time-out before its process is killed, so that the process can report the time-out itself. */
const GRACE = 3000;
/** A session is the life of one process or browser. It runs this many entries at most. */
const SESSION_ENTRIES = 100;
/** Engines are slow to free the memory of ended workers, so an entry that holds this much gets a process to itself. */
const HEAVY_BYTES = 32 * 2 ** 20;

/** Whether an entry succeeded by every method, or could never run here. */
export function isSettled({ status, failed }: EntryResult): boolean {
  return (status === "ok" && !failed) || status === "skipped";
}

/** The entries that `out` has no settled result for. One that a plan lists twice needs two. */
export function remainingEntries(plan: readonly Entry[], options: PlanOptions): Entry[] {
  const { out, engine, device = hostname(), quick = false } = options;
  const done = new Map<string, number>();
  for (const result of storedResults(out, device, engine)) {
    if (isSettled(result) && result.quick === quick) done.set(result.key, (done.get(result.key) ?? 0) + 1);
  }
  return plan.filter((entry) => {
    const key = keyOf(entry);
    const spare = done.get(key) ?? 0;
    done.set(key, spare - 1);
    return spare <= 0;
  });
}

function runsAlone(entry: Entry): boolean {
  if (entry.case) return false;
  const bytes = payloadInfo(entry).bytes * entry.workerAmount * entry.methods.length;
  return !TRIP_TESTS.includes(entry.test) || bytes >= HEAVY_BYTES;
}

function nextEntries(plan: readonly Entry[], from: number): Entry[] {
  const entries = plan.slice(from, from + SESSION_ENTRIES);
  const isOtherSuite = (entry: Entry): boolean => entry.test !== plan[from].test && !!(entry.case ?? plan[from].case);
  const alone = entries.findIndex((entry) => runsAlone(entry) || isOtherSuite(entry));
  return alone < 0 ? entries : entries.slice(0, Math.max(1, alone));
}

/** Runs entries in one process until they are done or one goes wrong. Records at least one, or throws. */
async function superviseSession(
  entries: Entry[],
  options: PlanOptions & { pause: boolean },
  record: (outcome: Outcome) => void,
  progress: (fraction: number) => void,
): Promise<void> {
  const { engine, quick = false, device = hostname(), pause, added, cores } = options;
  const stop = new AbortController();
  let environment: Environment | undefined;
  let started = new Date();
  let done = 0;
  let finished = false;
  let storeError: unknown;
  let cancel = (): void => {};
  const watch = (ms: number): void => {
    cancel();
    cancel = realClock.alarm(ms, () => stop.abort(new Silence(`There was no sign of life for ${ms / 1000} s.`)));
  };

  function onNotice(notice: Notice): void {
    if (stop.signal.aborted) return;
    if (notice.kind === "progress") progress(notice.fraction);
    else started = new Date();
    if (notice.kind === "ready") environment = notice.environment;
    if (notice.kind === "outcome") {
      try {
        record(notice.outcome);
        // What a failed entry has left behind must not slow the next.
        finished = ++done === entries.length || !isSettled(notice.outcome.result);
      } catch (error) {
        storeError = error;
      }
    }
    if (finished || storeError) stop.abort();
    else watch(entries[done].timeout + GRACE);
  }

  watch(START_TIMEOUT);
  const order = { entries, quick, device, pause, added };
  const cause = await startSession(engine, order, { cores, onNotice, signal: stop.signal }).then(
    () => new Error("The process ended early."),
    (error: Error) => error,
  );
  cancel();
  if (storeError) throw storeError;
  if (finished) return;
  if (!environment) throw new EngineError(`Could not start ${engine}. ${cause.message}`, { cause });
  const status = cause instanceof Silence ? "timed out" : "crashed";
  record(lostOutcome(entries[done], { environment, quick, started }, status, cause.message));
}

/**
 * Runs a plan in other processes, and stores each entry as it ends. A process that crashes or hangs is recorded
 * against its entry and replaced. Rejects only if the engine cannot start or a result cannot be stored.
 */
export async function runPlan(plan: readonly Entry[], options: PlanOptions): Promise<EntryResult[]> {
  const { pause = !options.quick } = options;
  const results: EntryResult[] = [];
  const record = (outcome: Outcome): void => {
    const { result } = saveOutcome(options.out, outcome);
    results.push(result);
    options.onResult?.(result, results.length - 1);
  };
  const progress = (fraction: number): void => options.onProgress?.(results.length, fraction);
  while (results.length < plan.length) {
    if (pause && results.length > 0) await realClock.sleep(PAUSE_BETWEEN_ENTRIES);
    await superviseSession(nextEntries(plan, results.length), { ...options, pause }, record, progress);
  }
  return results;
}

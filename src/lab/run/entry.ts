import { failureOf, realClock, TimedOut, unlessAborted } from "../measure/index.ts";
import { type Entry, keyOf, payloadInfo, TRIP_TESTS, titleOf } from "../plan/index.ts";
import { type Outcome, outcomeOf } from "../results/files.ts";
import {
  type EntryResult,
  type Environment,
  type Failure,
  FORMAT,
  FORMAT_VERSION,
  type Skipped,
  type Status,
} from "../results/format.ts";
import { SUITES } from "../suites/index.ts";
import type { Suite, SuiteContext } from "../suites/suite.ts";
import { targetTables } from "../suites/targets.ts";
import { currentEnvironment } from "./environment.ts";
import { measureTrips, type TripFindings } from "./trips.ts";

/** How to run an entry. */
export interface RunOptions extends Pick<SuiteContext, "cpuUrl" | "settings"> {
  /** Where the entry's suite is looked up. The lab's own by default. */
  suites?: readonly Suite[];
  /** One pass, in a short time box, with at least 10 round trips. */
  quick?: boolean;
  /** The user's name for this machine: the first folder of the files. */
  device?: string;
  /** Ends the workers, and rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Called between blocks, with a fraction from 0 to 1. Keep it cheap. */
  onProgress?(fraction: number): void;
}

/** The pause between the entries of a plan that is not quick, in ms, for the garbage collector. */
export const PAUSE_BETWEEN_ENTRIES = 1000;

function blankResult(entry: Entry, environment: Environment, quick: boolean, started: Date): EntryResult {
  const payload = TRIP_TESTS.includes(entry.test) ? payloadInfo(entry) : undefined;
  return {
    format: FORMAT,
    version: FORMAT_VERSION,
    key: keyOf(entry),
    title: titleOf(entry),
    // Results get passed around, so they hold neither the user's data nor their paths and upload addresses.
    entry: { ...entry, payloadJson: "", payloadFile: payload?.kind === "json" ? payload.label : "", csvEndpoint: "" },
    quick,
    startedAt: started.toISOString(),
    duration: Date.now() - started.getTime(),
    environment,
    status: "ok",
    timing: entry.timing,
    payload,
    methods: [],
    skipped: [],
    figures: [],
    tables: [],
  };
}

/** The record of an entry that gave no figures. */
export function lostOutcome(
  entry: Entry,
  where: { environment: Environment; quick: boolean; started: Date },
  status: Status,
  reason: string,
): Outcome {
  const { environment, quick, started } = where;
  return outcomeOf({ ...blankResult(entry, environment, quick, started), status, reason }, [], started);
}

/** Measures, and gives up when the caller aborts or a suite reports no progress for the entry's `timeout`. */
async function watched(entry: Entry, engine: string, options: RunOptions): Promise<TripFindings> {
  const suite = (options.suites ?? SUITES).find(({ name }) => name === entry.test);
  const measureSuite = (suite?.cases?.find(({ name }) => name === entry.case) ?? suite)?.measure;
  const stop = new AbortController();
  const stall = (): void => stop.abort(new TimedOut(`There was no progress for ${entry.timeout / 1000} s.`));
  // Round trips apply the time-out to each method instead, so that one that hangs does not end the others.
  const setAlarm = (): (() => void) | undefined => measureSuite && realClock.alarm(entry.timeout, stall);
  let cancel = setAlarm();
  options.signal?.addEventListener("abort", () => stop.abort(options.signal?.reason), { signal: stop.signal });
  const context: SuiteContext = {
    entry,
    quick: options.quick ?? false,
    signal: stop.signal,
    engine,
    cpuUrl: options.cpuUrl,
    settings: options.settings,
    progress(fraction) {
      if (stop.signal.aborted) return;
      cancel?.();
      cancel = setAlarm();
      options.onProgress?.(fraction);
    },
  };
  try {
    return await unlessAborted((measureSuite ?? measureTrips)(context), stop.signal);
  } finally {
    cancel?.();
    stop.abort();
  }
}

/** How an entry ended that measured nothing: as its methods did, or else skipped. */
function endingOf(failed: Failure[], skipped: Skipped[]): Pick<EntryResult, "status" | "reason"> {
  if (failed.length === 0) {
    return { status: "skipped", reason: [...new Set(skipped.map(({ reason }) => reason))].join(" ") };
  }
  return {
    status: failed.every(({ status }) => status === "timed out") ? "timed out" : "failed",
    reason: failed.map(({ name, reason }) => `${name}: ${reason}`).join(" "),
  };
}

/** Runs one entry on this thread, in Node or in a page. A failure is a result too: only an abort rejects. */
export async function runEntry(entry: Entry, options: RunOptions = {}): Promise<Outcome> {
  options.signal?.throwIfAborted();
  const where = { environment: currentEnvironment(options.device), quick: options.quick ?? false, started: new Date() };
  try {
    const { csvTexts = [], failed = [], ...found } = await watched(entry, where.environment.browser, options);
    const result = { ...blankResult(entry, where.environment, where.quick, where.started), ...found };
    result.tables = [...result.tables, ...targetTables(result)];
    if (result.methods.length + result.figures.length + result.tables.length === 0) {
      Object.assign(result, endingOf(failed, result.skipped));
    } else if (failed.length > 0) {
      result.failed = failed;
    }
    return outcomeOf(result, csvTexts, where.started);
  } catch (error) {
    options.signal?.throwIfAborted();
    const { status, reason } = failureOf(entry.test, error);
    return lostOutcome(entry, where, status, reason);
  }
}

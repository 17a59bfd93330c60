import { realClock } from "../measure/index.ts";
import { type Entry, keyOf, payloadInfo, TRIP_TESTS, titleOf } from "../plan/index.ts";
import { type Outcome, outcomeOf } from "../results/files.ts";
import { type EntryResult, type Environment, FORMAT, FORMAT_VERSION, type Status } from "../results/format.ts";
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

class Stalled extends Error {}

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

/** Measures, and gives up when the caller aborts or no progress is reported for the entry's `timeout`. */
async function watched(entry: Entry, engine: string, options: RunOptions): Promise<TripFindings> {
  const stop = new AbortController();
  const stall = (): void => stop.abort(new Stalled(`There was no progress for ${entry.timeout / 1000} s.`));
  let cancel = realClock.alarm(entry.timeout, stall);
  options.signal?.addEventListener("abort", () => stop.abort(options.signal?.reason), { signal: stop.signal });
  const stopped = new Promise<never>((_, reject) => {
    stop.signal.addEventListener("abort", () => reject(stop.signal.reason));
  });
  const context: SuiteContext = {
    entry,
    quick: options.quick ?? false,
    engine,
    cpuUrl: options.cpuUrl,
    settings: options.settings,
    signal: stop.signal,
    progress(fraction) {
      if (stop.signal.aborted) return;
      cancel();
      cancel = realClock.alarm(entry.timeout, stall);
      options.onProgress?.(fraction);
    },
  };
  const suite = (options.suites ?? SUITES).find(({ name }) => name === entry.test);
  const measure = (suite?.cases?.find(({ name }) => name === entry.case) ?? suite)?.measure ?? measureTrips;
  try {
    return await Promise.race([stopped, measure(context)]);
  } finally {
    cancel();
    stop.abort();
  }
}

/** Runs one entry on this thread, in Node or in a page. A failure is a result too: only an abort rejects. */
export async function runEntry(entry: Entry, options: RunOptions = {}): Promise<Outcome> {
  options.signal?.throwIfAborted();
  const where = { environment: currentEnvironment(options.device), quick: options.quick ?? false, started: new Date() };
  try {
    const { csvTexts = [], ...found } = await watched(entry, where.environment.browser, options);
    const result = { ...blankResult(entry, where.environment, where.quick, where.started), ...found };
    result.tables = [...result.tables, ...targetTables(result)];
    if (result.methods.length + result.figures.length + result.tables.length === 0) {
      result.status = "skipped";
      result.reason = [...new Set(result.skipped.map(({ reason }) => reason))].join(" ");
    }
    return outcomeOf(result, csvTexts, where.started);
  } catch (error) {
    options.signal?.throwIfAborted();
    const reason = error instanceof Error ? error.message : String(error);
    return lostOutcome(entry, where, error instanceof Stalled ? "timed out" : "failed", reason);
  }
}

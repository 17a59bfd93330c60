import type { Entry, EntryInput } from "../plan/types.ts";
import type { Amount, EntryResult, Failure, Figure, Skipped, Table, Timed } from "../results/format.ts";

/** What a suite is given to measure with. */
export interface SuiteContext {
  entry: Entry;
  quick: boolean;
  signal: AbortSignal;
  /** Reports a fraction from 0 to 1. A suite that stays silent for the entry's `timeout` is given up. */
  progress(fraction: number): void;
  /** "node", "chromium", "firefox", "webkit", or "unknown". */
  engine: string;
  /** In a page that `stretto bench` has opened on Linux: where to read the browser's CPU time. See `cpuRoute`. */
  cpuUrl?: string;
  /** What the command that brought this suite has to tell it. See `AddedSuites`. */
  settings?: unknown;
}

/** What a suite found. With no figure and no table, its entry counts as skipped. */
export interface Findings {
  figures?: Figure[];
  tables?: Table[];
  /** These two are stored as they are, and each is shown as one more table. */
  timings?: Timed[];
  amounts?: Amount[];
  skipped?: Skipped[];
  failed?: Failure[];
}

/** A part of a suite that is run and stored as an entry of its own. The cases of one suite share a process. */
export interface Case {
  name: string;
  measure(context: SuiteContext): Promise<Findings>;
}

/** A plan with a name: a list of entries, or a test of the suite's own name that measures whole or case by case. */
export interface Suite {
  name: string;
  about: string;
  /** By default, one entry whose test is the suite's name. */
  entries?(): EntryInput[];
  measure?(context: SuiteContext): Promise<Findings>;
  cases?: Case[];
  /** What the entries of one device and browser show together. The report shows this in place of each one's own. */
  combine?(results: readonly EntryResult[]): Findings;
}

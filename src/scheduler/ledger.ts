import { createHistogram } from "../core/histogram.ts";
import type { SchedulerStats, TraceEvent } from "./types.ts";

const TRACE_LENGTH = 10_000;

/** What the accounts need of a job. */
interface AccountedJob {
  readonly label: string;
  readonly submittedAt: number;
  readonly deadlineAt: number;
}

/** The scheduler's accounts: its statistics, and its latest slices. */
export interface Ledger {
  readonly totals: { -readonly [Name in Exclude<keyof SchedulerStats, "responseTime" | "overhead">]: number };
  slice(job: AccountedJob, start: number, end: number): void;
  settled(job: AccountedJob, returned: boolean, time: number): void;
  stats(): SchedulerStats;
  trace(): { traceEvents: TraceEvent[] };
}

/** Makes empty accounts. */
export function createLedger(): Ledger {
  const totals = { pending: 0, completed: 0, failed: 0, missedDeadlines: 0, overruns: 0, jobTime: 0, schedulerTime: 0 };
  const responses = createHistogram();
  /**
   * A ring buffer of events, with one array for each field, so that recording makes no objects. A missed deadline is
   * stored as an event that ends before it starts.
   */
  const names: string[] = [];
  const starts: number[] = [];
  const ends: number[] = [];
  let events = 0;

  const record = (name: string, start: number, end: number): void => {
    const at = events++ % TRACE_LENGTH;
    names[at] = name;
    starts[at] = start;
    ends[at] = end;
  };
  const toEvent = (name: string, at: number): TraceEvent => {
    // Both ends are rounded, so that no slice overlaps the next, which the format forbids.
    const ts = Math.round(starts[at] * 1000);
    const dur = Math.round(ends[at] * 1000) - ts;
    return { name, cat: "stretto", ts, pid: 1, tid: 1, ...(dur < 0 ? { ph: "I" } : { ph: "X", dur }) };
  };

  return {
    totals,
    slice(job, start, end) {
      totals.jobTime += end - start;
      record(job.label, start, end);
    },
    settled(job, returned, time) {
      totals.pending--;
      if (returned) {
        totals.completed++;
        responses.add(time - job.submittedAt);
      } else totals.failed++;
      if (time > job.deadlineAt) {
        totals.missedDeadlines++;
        record(`${job.label} missed its deadline`, time, time - 1);
      }
    },
    stats: () => ({
      ...totals,
      responseTime: responses.read(),
      overhead: totals.jobTime && totals.schedulerTime / totals.jobTime,
    }),
    trace: () => ({ traceEvents: names.map(toEvent).sort((a, b) => a.ts - b.ts) }),
  };
}

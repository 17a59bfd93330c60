import type { PayloadSpec } from "../payloads/spec.ts";
import type { Chart } from "../report/chart.ts";
import type { Table } from "../results/format.ts";
import type { Percentiles } from "../statistics/index.ts";
import type { Samples } from "./samples.ts";

/** What is sent, as one of a family that differs only in size. */
export interface Payload {
  family: string;
  label: string;
  bytes: number;
  /** Absent where nothing is sent. */
  spec?: PayloadSpec;
}

/** The round trips of one method in one entry, in one browser on one device. Times are in milliseconds. */
export interface Series {
  /** The device and browser. */
  place: string;
  /** The file that it came from. */
  source: string;
  test: string;
  /** The method's name in plans, with " #2" where an entry lists it again. */
  name: string;
  /** The same for people. */
  method: string;
  /** The entry's key, where there is a sidecar. */
  key?: string;
  /** Shared by series whose blocks were interleaved, and pair up by index. */
  session?: string;
  /** Set for what is no choice for the main thread's data: worker to worker, and a method's second copy. */
  aside?: boolean;
  /** Set if it was measured in a hidden tab. Such a series counts in no advice or finding. */
  hidden?: boolean;
  /** The methods of its entry that failed, by their titles. */
  failedRivals?: { method: string; reason: string }[];
  timing: "transport" | "end-to-end";
  payload: Payload;
  workers: number;
  runs: number;
  shuffled: boolean;
  barrier: boolean;
  /** Runs a second, in fixed-rate mode. */
  rate?: number;
  /** The mean round trip in each block. */
  blocks: number[];
  percentiles: Percentiles;
  /** The most round trips in one sample. */
  batch: number;
  /** How long one round trip held the main thread. */
  blocked?: number;
  /** The blocks of the first and of the last worker alone, where there are several. */
  ends?: Samples["ends"];
  /** Absent where the CSV was not read. */
  samples?: Samples;
  /** Why its payload is not known for certain. Such a series counts in no finding. */
  flaw?: string;
}

/** The output of a suite that is no round trip. */
export interface Exhibit {
  place: string;
  key: string;
  title: string;
  charts: Chart[];
  tables: Table[];
}

/** An entry, or one method of it, that gave no result. */
export interface Gap {
  place: string;
  /** The entry's key. */
  key: string;
  what: string;
  status: string;
  reason: string;
}

/** A file that could not be read. */
export interface Problem {
  path: string;
  reason: string;
}

/** All that a folder holds. */
export interface Results {
  series: Series[];
  exhibits: Exhibit[];
  gaps: Gap[];
  problems: Problem[];
  /** For each place, facts about it as name and value. */
  places: Map<string, [string, string][]>;
}

/** `items` by key, in the order of first appearance. */
export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** A count with its noun, as "1 worker" or "1,000 workers". */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count.toLocaleString("en-US")} ${count === 1 ? noun : plural}`;
}

/** How the round trips were sent, apart from the number of workers. */
export function describeDispatch({ shuffled, barrier, rate }: Series): string {
  const pace = rate ? `, ${rate} runs a second` : barrier ? "" : ", no barrier";
  return `${shuffled ? "shuffled" : "serial"} dispatch${pace}`;
}

/** What was measured, in words. Two series with the same description measured the same thing. */
export function describeSeries(series: Series): string {
  const { test, name, payload, workers, runs, timing } = series;
  return [
    `${test} by ${name}`,
    payload.label,
    counted(workers, "worker"),
    counted(runs, "run"),
    describeDispatch(series),
    timing,
  ].join("; ");
}

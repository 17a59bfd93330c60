// What the lab stores. Each finished entry is one JSON sidecar, with one CSV file beside it for each method.
// Times are in milliseconds. A field may be added within a version; none is removed or changes its meaning.
import type { PayloadSpec } from "../payloads/index.ts";
import type { Entry, MethodName, Timing } from "../plan/types.ts";
import type { Comparison, Estimate, Percentiles } from "../statistics/index.ts";

/** The `format` of every sidecar. */
export const FORMAT = "stretto-lab-result";

/** The `version` that is written. Every earlier one stays readable. */
export const FORMAT_VERSION = 1;

/** The first line of every CSV file, as in the thesis. */
export const CSV_HEADER = "Test Repeat;Worker ID;Run ID;Roundtrip;to Worker;from Worker";

/** Where an entry ran. */
export interface Environment {
  device: string;
  /** "node", "chromium", "firefox", "webkit", or "unknown". */
  browser: string;
  /** The user agent, or Node's version and platform. */
  agent: string;
  cores: number;
  /** Whether the page was cross-origin isolated. True in Node. */
  isolated: boolean;
  sharedMemory: boolean;
  /** The measured step of the timer. */
  timerResolution: number;
  /** The version of Stretto. */
  stretto: string;
}

/** How an entry ended. Any but "ok" comes with a reason. */
export type Status = "ok" | "skipped" | "failed" | "crashed" | "timed out";

/** What an entry sent. */
export interface PayloadInfo {
  kind: PayloadSpec["kind"] | "none";
  /** For people, as "string, 1 KiB". For the user's own payload, its file name. */
  label: string;
  /** Roughly: a byte for each character and eight for each number. */
  bytes: number;
  /** The floats or records in it, for the kinds that count them. */
  count?: number;
  /** Only for the kinds that have generated keys. */
  randomKeys?: boolean;
  /** Only for the user's own payload: 32 bits in hex, which tell it from another of the same name and size. */
  checksum?: string;
}

/** How long a method kept the main thread from other work, measured in round trips of their own. */
export interface Blocked {
  /** For each round trip. */
  mean: number;
  /** The longest unbroken stretch. */
  longest: number;
  /** The round trips behind these figures. */
  samples: number;
}

/** One method's figures. */
export interface MethodResult {
  method: MethodName;
  /** The method's name, with " #2" where an entry lists it again. Unique in its entry. */
  name: string;
  /** The name of its CSV file, in the sidecar's folder. */
  csv: string;
  /** The mean round trip in each block. The blocks of one entry's methods pair up by index. */
  blocks: number[];
  /** The median of `blocks`. */
  time: Estimate;
  /** Over all rows of the CSV file. */
  percentiles: Percentiles;
  /** The most round trips in one row. Above 1, rows are means, and `percentiles` understate the tail. */
  batch: number;
  /** The mean round trip of each worker, in each block: `workerBlocks[worker][block]`. */
  workerBlocks: number[][];
  /** How far the one-way times may be off, at worst, after the clocks were calibrated. */
  clockError: number;
  /** Only with end-to-end timing, and only where the main thread takes part. */
  blocked?: Blocked;
  /** For Stretto: the transport that carried the calls. */
  transport?: string;
}

/** A method, or a part of a suite, that could not run here. */
export interface Skipped {
  name: string;
  reason: string;
}

/** A method that threw, changed the payload or hung, and so has no figures. */
export interface Failure {
  name: string;
  status: "failed" | "timed out";
  reason: string;
}

/** An axis of a figure. */
export interface Axis {
  label: string;
  /** "ms" and "bytes" are rescaled for display. Any other is shown as it is. */
  unit?: string;
  /** "linear" by default. An axis whose values are strings has categories. */
  scale?: "linear" | "log";
}

/** One point, with the 95% interval of `y` if it has one. */
export interface Point {
  x: number | string;
  y: number;
  interval?: [low: number, high: number];
}

/** A plot that can be drawn without knowing its suite. */
export interface Figure {
  title: string;
  /** A sentence or two on how to read it. */
  caption?: string;
  mark: "lines" | "bars";
  x: Axis;
  y: Axis;
  /** Which way is an improvement, for comparing runs. */
  better?: "lower" | "higher";
  series: { name: string; points: Point[] }[];
}

/** A small table that can be shown without knowing its suite. */
export interface Table {
  title: string;
  caption?: string;
  columns: string[];
  rows: (string | number)[][];
}

/** One contender's time for each operation, in a suite that sets Stretto against rivals. */
export interface Timed extends Pick<MethodResult, "name" | "blocks" | "time" | "percentiles" | "batch" | "transport"> {
  /** How many times as fast Stretto was as its rival. */
  speedUp?: Comparison;
  /** The least speed-up that meets the target. */
  target?: number;
}

/** A figure that is set against a limit, and not against a rival. */
export interface Amount {
  name: string;
  value: number;
  /** "cores" is the share of one core. */
  unit: "bytes" | "cores" | "ms";
  /** The most that meets the target. */
  limit?: number;
}

/** The sidecar of one entry. */
export interface EntryResult {
  format: typeof FORMAT;
  version: number;
  /** The same for the same entry on any device, at any time, quick or not. */
  key: string;
  /** For people. */
  title: string;
  /** With every default filled in, and without the text of the user's own payload. */
  entry: Entry;
  /** Whether it ran in the time box of `--quick`, and so with fewer runs than `entry` asks for. */
  quick: boolean;
  /** Set if the tab was out of sight for a part of it. Browsers slow such tabs down, so no advice rests on it. */
  hidden?: boolean;
  /** An ISO 8601 time. */
  startedAt: string;
  duration: number;
  environment: Environment;
  status: Status;
  reason?: string;
  timing: Timing;
  /** Absent for a suite that is no round trip. */
  payload?: PayloadInfo;
  /** Those that were measured, in the entry's order. */
  methods: MethodResult[];
  skipped: Skipped[];
  /** The methods that failed while others gave results. The entry's status is then "ok". */
  failed?: Failure[];
  figures: Figure[];
  tables: Table[];
  /** The numbers behind the tables of a suite that has targets. */
  timings?: Timed[];
  amounts?: Amount[];
}

/** A file of a result. `path` is relative, with "/": `<device>/<browser>/<category>/<test>/<name>`. */
export interface ResultFile {
  path: string;
  text: string;
}

// Matches the measurements of two folders. verdict.ts judges each match.
import { mean, median } from "../libraries/simple-statistics.ts";
import type { Chart, ChartPoint } from "../report/chart.ts";
import { describeSeries, type Gap, groupBy, type Results, type Series } from "./model.ts";
import { hasMedian } from "./pool.ts";
import {
  type Allowance,
  DEFAULT_TOLERANCE,
  type Judgement,
  judgePairs,
  type Pair,
  type Run,
  runOfBlocks,
} from "./verdict.ts";

/** One thing that both folders measured. */
export interface Difference extends Judgement {
  what: string;
  unit?: string;
  before: number;
  after: number;
}

/** How a second folder differs from a first. */
export interface Changes {
  /** The worst first. */
  differences: Difference[];
  /** Entries and methods that gave results at first, and now fail. */
  broken: Gap[];
  /** What only one folder measured. */
  onlyBefore: string[];
  onlyAfter: string[];
}

/** What one run found of one thing: a method's round trip, or a point of a suite's figure. */
interface Reading {
  what: string;
  unit?: string;
  value: number;
  workers: number;
  /** Absent where there is too little to judge by. */
  run?: Run;
}

function readSeries(what: string, series: Series): Reading {
  // A block that was over within one step of the timer has no logarithm.
  const timed = series.blocks.filter((time) => time > 0);
  const run = hasMedian(series) && timed.length > 0 ? runOfBlocks(timed) : undefined;
  return { what, unit: "ms", value: median(series.blocks), workers: series.workers, run };
}

function readPoint(what: string, { better, y: { unit } }: Chart, { y, interval }: ChartPoint): Reading {
  const level = better === "higher" ? -Math.log(y) : Math.log(y);
  // A 95% interval is about four standard errors wide.
  const variance = interval?.every((end) => end > 0) ? (Math.log(interval[1] / interval[0]) / 4) ** 2 : undefined;
  return { what, unit, value: y, workers: 1, run: y > 0 ? { level, best: level, variance } : undefined };
}

function readingsOf({ series, exhibits }: Results, prefix: (place: string) => string): Map<string, Reading[]> {
  const readings = series
    .filter(({ blocks, hidden }) => blocks.length > 0 && !hidden)
    .map((one) => readSeries(prefix(one.place) + describeSeries(one), one));
  for (const { place, title, charts } of exhibits) {
    for (const chart of charts.filter(({ better }) => better)) {
      for (const { name, points } of chart.series) {
        for (const point of points.filter(({ y }) => Number.isFinite(y))) {
          readings.push(readPoint(`${prefix(place)}${title}; ${chart.title}; ${name}; ${point.x}`, chart, point));
        }
      }
    }
  }
  return groupBy(readings, ({ what }) => what);
}

/** The geometric mean of several runs, or the plain one where a value has no logarithm. */
function typical(readings: Reading[]): number {
  const values = readings.map(({ value }) => value);
  return values.length > 1 && values.every((value) => value > 0) ? Math.exp(mean(values.map(Math.log))) : mean(values);
}

function pairOf(a: Reading[], b: Reading[]): Pair {
  const [before, after] = [a, b].map((readings) => readings.flatMap(({ run }) => run ?? []));
  const { unit, workers } = a[0];
  // A size has no wake-up in it, and a rate may consist of nothing else.
  const wakeUpShare = unit === "ms" ? workers / Math.min(typical(a), typical(b)) : unit === "bytes" ? 0 : Infinity;
  return { before, after, unit, size: typical(a), wakeUpShare };
}

/** The failures in `after` of what ran in `before`. A gap names a whole entry, or one method of it. */
function brokenIn(before: Results, after: Results, prefix: (place: string) => string): Gap[] {
  const entryOf = ({ place, key }: { place: string; key?: string }): string => prefix(place) + key;
  const ran = new Set([...before.series, ...before.exhibits].map(entryOf));
  const missing = new Set(before.gaps.map((gap) => `${entryOf(gap)}\n${gap.what}`));
  return after.gaps.filter(
    (gap) => gap.status !== "skipped" && ran.has(entryOf(gap)) && !missing.has(`${entryOf(gap)}\n${gap.what}`),
  );
}

/** Compares two sets of results, place by place; if each has one place only, whatever their names. */
export function compareResults(
  before: Results,
  after: Results,
  allowance: Allowance = { tolerance: DEFAULT_TOLERANCE },
): Changes {
  const prefix = (place: string): string => (before.places.size === 1 && after.places.size === 1 ? "" : `${place}: `);
  const [a, b] = [readingsOf(before, prefix), readingsOf(after, prefix)];
  const matches = [...a].flatMap(([what, first]) => {
    const second = b.get(what);
    return second ? [{ what, first, second }] : [];
  });
  const pairs = matches.map(({ first, second }) => pairOf(first, second));
  const differences = judgePairs(pairs, allowance).map((judgement, index) => {
    const { what, first, second } = matches[index];
    return { what, unit: first[0].unit, before: typical(first), after: typical(second), ...judgement };
  });
  return {
    differences: differences.sort((x, y) => (y.ratio?.value ?? 1) - (x.ratio?.value ?? 1)),
    broken: brokenIn(before, after, prefix),
    onlyBefore: [...a.keys()].filter((what) => !b.has(what)),
    onlyAfter: [...b.keys()].filter((what) => !a.has(what)),
  };
}

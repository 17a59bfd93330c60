import { BLOCKS_NEEDED, type Estimate, SAMPLES_NEEDED } from "../statistics/index.ts";
import { type Finding, judgeFindings } from "./findings.ts";
import { counted, groupBy, type Payload, type Series } from "./model.ts";
import { blocksOf, direction, hasMedian, ratioOf, timeOf } from "./pool.ts";

/** The times, in milliseconds, that a round trip may have to fit. */
export const BUDGETS = [
  { name: "an audio block", time: 2.9 },
  { name: "a frame", time: 16.7 },
  { name: "an interaction", time: 100 },
] as const;

/** The best way to move one payload. */
export interface Choice {
  payload: Payload;
  method: string;
  time: Estimate;
  /** Methods that are not clearly slower. */
  ties: string[];
  /** The fastest method that is clearly slower, and how many times as long it takes. */
  next?: { method: string; ratio: Estimate };
  /** How long one round trip held the main thread. */
  blocked?: number;
  /** Every method that could be ranked, the fastest first. */
  ranking: { method: string; time: Estimate; p99?: number }[];
}

/** `to` is clearly slower than `from` at the payload `below`, and clearly faster at `above`. */
export interface Crossover {
  from: string;
  to: string;
  below: Payload;
  above: Payload;
  /** Where straight lines between the two sizes meet, on logarithmic axes. */
  bytes: number;
}

/** The largest payload whose p99 fits a budget. */
export interface Fit {
  budget: (typeof BUDGETS)[number];
  /** Absent if none fits. */
  largest?: { payload: Payload; method: string; p99: number };
  /** Whether no larger payload has a p99, so that the true limit may be higher. */
  openEnded: boolean;
}

/** Advice on one family of payloads under one load. */
export interface FamilyAdvice {
  family: string;
  /** That of its smallest payload. */
  spec?: Payload["spec"];
  /** Each method's name in plans, by its title. */
  names: Record<string, string>;
  /** A sentence for each method that failed on a payload, and so is not ranked there. */
  failures: string[];
  /** By rising size. */
  choices: Choice[];
  crossovers: Crossover[];
  /** Empty if no payload has a p99. */
  fits: Fit[];
}

/** What to use in one browser on one device. */
export interface Advice {
  place: string;
  /** The lightest load first. A load is a number of workers and a pace. Its families start with the user's newest. */
  loads: { load: string; families: FamilyAdvice[] }[];
  findings: Finding[];
  /** What was left out, and why. */
  omissions: string[];
}

/** One payload's series, by method. */
interface Contest {
  payload: Payload;
  methods: Map<string, Series[]>;
}

const isRankable = (runs: Series[]): boolean => blocksOf(runs.filter(hasMedian)).length >= BLOCKS_NEEDED;

/** The worst p99 of several runs. A batched sample is a mean of several round trips, and so says nothing of the tail. */
function p99Of(runs: Series[]): number | undefined {
  const known = runs.flatMap(({ percentiles, batch }) => (batch > 1 ? [] : (percentiles.p99 ?? [])));
  return known.length > 0 ? Math.max(...known) : undefined;
}

function choose({ payload, methods }: Contest): Choice[] {
  const ranked = [...methods]
    .filter(([, runs]) => isRankable(runs))
    .map(([method, runs]) => ({ method, runs, time: timeOf(runs) }))
    .sort((a, b) => a.time.value - b.time.value);
  if (ranked.length < 2) return [];
  const [{ method, time, runs }, ...rest] = ranked;
  const ranking = ranked.map(({ method, time, runs }) => ({ method, time, p99: p99Of(runs) }));
  const choice: Choice = { payload, method, time, ties: [], blocked: runs[0].blocked, ranking };
  for (const rival of rest) {
    const ratio = ratioOf(rival.runs, runs);
    if (ratio && direction(ratio) === 1) choice.next ??= { method: rival.method, ratio };
    else choice.ties.push(rival.method);
  }
  return [choice];
}

/** Follows the leader up the sizes. A crossover is where it clearly loses to a method that it clearly beat before. */
function findCrossovers(contests: Contest[], choices: Choice[]): Crossover[] {
  const versus = ({ methods }: Contest, subject: string, base: string): Estimate | undefined => {
    const [a = [], b = []] = [methods.get(subject), methods.get(base)];
    return isRankable(a) && isRankable(b) ? ratioOf(a, b) : undefined;
  };
  const crossovers: Crossover[] = [];
  let from = choices[0]?.method;
  for (const { payload: above, method: to } of choices) {
    const after = versus(contests.find(({ payload }) => payload === above) as Contest, to, from);
    if (after && direction(after) !== -1) continue;
    const smaller = contests.filter(({ payload }) => payload.bytes > 0 && payload.bytes < above.bytes);
    const last = smaller.findLast((contest) => direction(versus(contest, to, from)) === 1);
    const before = last && versus(last, to, from);
    if (last && before && after) {
      const share = Math.log(before.value) / Math.log(before.value / after.value);
      const bytes = last.payload.bytes * (above.bytes / last.payload.bytes) ** share;
      crossovers.push({ from, to, below: last.payload, above, bytes });
    }
    from = to;
  }
  return crossovers;
}

function findFits(contests: Contest[]): Fit[] {
  const tails = contests.flatMap(({ payload, methods }) =>
    [...methods]
      .flatMap(([method, runs]) => {
        const p99 = p99Of(runs);
        return p99 === undefined ? [] : [{ payload, method, p99 }];
      })
      .sort((a, b) => a.p99 - b.p99)
      .slice(0, 1),
  );
  if (tails.length === 0) return [];
  return BUDGETS.map((budget) => {
    const largest = tails.findLast(({ p99 }) => p99 <= budget.time);
    return { budget, largest, openEnded: largest === tails.at(-1) };
  });
}

function adviseFamily(family: string, series: Series[]): FamilyAdvice {
  const contests = [...groupBy(series, ({ payload }) => payload.label).values()]
    .map((runs) => ({ payload: runs[0].payload, methods: groupBy(runs, ({ method }) => method) }))
    .sort((a, b) => a.payload.bytes - b.payload.bytes);
  const choices = contests.flatMap(choose);
  const names = Object.fromEntries(series.map(({ method, name }) => [method, name]));
  const failures = contests.flatMap(({ payload, methods }) =>
    [...methods.values()]
      .flatMap((runs) => runs.flatMap(({ failedRivals = [] }) => failedRivals))
      .filter(({ method }) => !methods.has(method))
      .map(({ method, reason }) => `${method} failed on ${payload.label}, and is not ranked. ${reason}`),
  );
  const found = { choices, crossovers: findCrossovers(contests, choices), fits: findFits(contests) };
  return { family, spec: contests[0].payload.spec, names, failures: [...new Set(failures)], ...found };
}

function loadOf({ workers, barrier, rate }: Series): string {
  return counted(workers, "worker") + (rate ? `, ${rate} runs a second` : barrier ? "" : ", no barrier");
}

function omissionsOf(measured: Series[], usable: Series[]): string[] {
  const all = measured.filter(({ hidden }) => !hidden);
  const contestOf = (series: Series): string => `${loadOf(series)}\n${series.payload.label}`;
  const contests = [...groupBy(usable, contestOf).values()].map((runs) => [
    ...groupBy(runs, ({ method }) => method).values(),
  ]);
  const reasons: [number, string][] = [
    [measured.length - all.length, "measured in a hidden tab, which browsers slow down"],
    [all.filter(({ timing }) => timing !== "end-to-end").length, "timed as transport only, which leaves out encoding"],
    [
      all.filter((one) => one.timing === "end-to-end" && one.aside).length,
      "sent between two workers, or a second copy of a method",
    ],
    [
      contests.flat().filter((runs) => !isRankable(runs)).length,
      `not ranked: fewer than ${BLOCKS_NEEDED} blocks or ${SAMPLES_NEEDED.p50} samples`,
    ],
    [contests.filter((methods) => methods.filter(isRankable).length === 1).length, "not ranked: no rival was measured"],
    [
      usable.filter(({ percentiles }) => percentiles.p99 === undefined).length,
      `not held against a time budget: a p99 needs ${SAMPLES_NEEDED.p99} samples`,
    ],
    [
      usable.filter(({ percentiles, batch }) => percentiles.p99 !== undefined && batch > 1).length,
      "not held against a time budget: timed in batches, which hides the tail",
    ],
  ];
  return reasons.filter(([count]) => count > 0).map(([count, why]) => `${counted(count, "result")} ${why}.`);
}

/** Sorts the user's own payloads first, leaving their order alone, and the other families by name. */
const orderOf = ({ spec, family }: FamilyAdvice): string => (spec?.kind === "json" ? "" : family);

/** Advice for each place, from end-to-end results alone. */
export function adviseSeries(series: readonly Series[]): Advice[] {
  return [...groupBy(series, ({ place }) => place)].map(([place, all]) => {
    const usable = all
      .filter(({ timing, aside, hidden }) => timing === "end-to-end" && !aside && !hidden)
      .sort((a, b) => a.workers - b.workers || (a.rate ?? 0) - (b.rate ?? 0) || Number(b.barrier) - Number(a.barrier));
    const loads = [...groupBy(usable, loadOf)]
      .map(([load, ofLoad]) => ({
        load,
        families: [...groupBy(ofLoad, ({ payload }) => payload.family)]
          .map(([family, ofFamily]) => adviseFamily(family, ofFamily))
          .filter(({ choices, fits, failures }) => choices.length + fits.length + failures.length > 0)
          .reverse()
          .sort((a, b) => orderOf(a).localeCompare(orderOf(b), "en")),
      }))
      .filter(({ families }) => families.length > 0);
    return { place, loads, findings: judgeFindings(all), omissions: omissionsOf(all, usable) };
  });
}

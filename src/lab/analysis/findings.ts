import { ROUND_TRIP } from "../plan/tests.ts";
import { type Estimate, estimate } from "../statistics/index.ts";
import { groupBy, type Series } from "./model.ts";
import { direction, hasMedian, pairedRatio, ratioOf } from "./pool.ts";

/** How a finding fares in the comparisons that bear on it. */
export interface Evidence {
  verdict: "holds" | "does not hold" | "mixed" | "no clear difference" | "too few samples" | "not measured";
  agree: number;
  disagree: number;
  unclear: number;
  /** The median of how many times as long the side takes that the thesis found slower. */
  ratio?: number;
}

/** One of the thesis's findings, put to the test. */
export interface Finding {
  claim: string;
  /** What is compared. */
  basis: string;
  endToEnd: Evidence;
  /** Under the thesis's own timing. No advice. */
  transport: Evidence;
}

/** For each comparison, the time of the side expected to be slower over the other's; `undefined` if samples are few. */
type Ratios = (Estimate | undefined)[];

type Test = (series: Series) => boolean;

const KIB = 1024;

/** What two series must share to be compared, unless a finding varies it. */
function traits(series: Series): Record<string, unknown> {
  const { payload, method, workers, runs, shuffled, barrier, rate } = series;
  // The thesis copies a blob as a string, and transfers or shares it as a buffer.
  const label = series.test === "postMessageBlobCopy" ? payload.label.replace("string", "buffer") : payload.label;
  return { payload: label, thesis: series.test !== ROUND_TRIP, method, workers, runs, shuffled, barrier, rate };
}

function matched(series: Series[], replace: (series: Series) => object): Series[][] {
  return [...groupBy(series, (one) => JSON.stringify({ ...traits(one), ...replace(one) })).values()];
}

function ratio(slow: Series[], fast: Series[]): Ratios {
  return slow.length && fast.length ? [ratioOf(slow.filter(hasMedian), fast.filter(hasMedian))] : [];
}

/** Compares the `slow` with the `fast` among series that match in all traits but the replaced. */
function pairs(series: Series[], replace: (series: Series) => object, fast: Test, slow: Test): Ratios {
  return matched(series, replace).flatMap((group) => ratio(group.filter(slow), group.filter(fast)));
}

const anyMethod = (): object => ({ method: null });
const copies: Test = ({ name }) => name === "postMessage";
const shares: Test = ({ name }) => name === "atomics";
const randomKeys: Test = ({ payload: { spec } }) => !!spec && "randomKeys" in spec && spec.randomKeys;
const transfers: Test = ({ name }) => name === "transfer";
const upTo = (series: Series[], bytes: number): Series[] => series.filter(({ payload }) => payload.bytes <= bytes);
const above = (series: Series[], bytes: number): Series[] => series.filter(({ payload }) => payload.bytes > bytes);

const CLAIMS: { claim: string; basis: string; ratios(series: Series[]): Ratios }[] = [
  {
    claim: "postMessage wins for small payloads",
    basis: "Copying against shared memory with Atomics, up to 1 KiB",
    ratios: (series) => pairs(upTo(series, KIB), anyMethod, copies, shares),
  },
  {
    claim: "Shared memory wins for large payloads",
    basis: "Shared memory with Atomics against copying, above 100 KiB",
    ratios: (series) => pairs(above(series, 100 * KIB), anyMethod, shares, copies),
  },
  {
    claim: "Transfer beats copy past 10 KiB",
    basis: "Transferring against copying, above 10 KiB",
    ratios: (series) => pairs(above(series, 10 * KIB), anyMethod, transfers, copies),
  },
  {
    claim: "Arrays of floats beat objects",
    basis: "Copying an array against copying an object, from 1,000 floats",
    ratios: (series) => {
      const count = ({ payload: { spec } }: Series): number =>
        spec?.kind === "float-array" || spec?.kind === "float-object" ? spec.count : 0;
      const isObject: Test = ({ payload }) => payload.spec?.kind === "float-object";
      const floats = series.filter((one) => copies(one) && count(one) >= 1000);
      return matched(floats, (one) => ({ method: null, payload: count(one) })).flatMap((group) => {
        const arrays = group.filter((one) => !isObject(one));
        return [...groupBy(group.filter(isObject), randomKeys).values()].flatMap((objects) => ratio(objects, arrays));
      });
    },
  },
  {
    claim: "Stable keys beat random ones",
    basis: "Copying objects of one shape, from 1 KiB",
    ratios: (series) =>
      pairs(
        series.filter((one) => copies(one) && one.payload.bytes >= KIB),
        ({ payload }) => ({ payload: payload.label.replace("random keys", "stable keys") }),
        (one) => !randomKeys(one),
        randomKeys,
      ),
  },
  {
    claim: "More workers mean slower round trips",
    basis: "The most workers measured against the fewest",
    ratios: (series) =>
      matched(series, () => ({ workers: null })).flatMap((group) => {
        const byWorkers = [...groupBy(group, ({ workers }) => workers)].sort(([a], [b]) => a - b);
        return byWorkers.length > 1 ? ratio(byWorkers[byWorkers.length - 1][1], byWorkers[0][1]) : [];
      }),
  },
  {
    claim: "Serial dispatch slows the last worker",
    basis: "The last worker against the first, in serial dispatch with a barrier",
    ratios: (series) =>
      series.flatMap((one) => {
        const ends = !one.shuffled && one.barrier && one.ends;
        return ends ? [hasMedian(one) ? pairedRatio(ends.last, ends.first) : undefined] : [];
      }),
  },
  {
    claim: "No barrier is slower than a barrier",
    basis: "Workers that run freely against workers that wait for each other",
    ratios: (series) =>
      pairs(
        series.filter(({ workers }) => workers > 1),
        () => ({ barrier: null }),
        ({ barrier }) => barrier,
        ({ barrier }) => !barrier,
      ),
  },
];

/** A side prevails with this share of the clear comparisons. */
const MAJORITY = 0.8;
/** With fewer clear comparisons than this share of all, they may be chance. */
const CLEAR_SHARE = 1 / 3;

function weigh(ratios: Ratios): Evidence {
  const judged = ratios.filter((one): one is Estimate => one?.interval !== undefined);
  const [agree, disagree, unclear] = [1, -1, 0].map((sign) => judged.filter((one) => direction(one) === sign).length);
  const counts = { agree, disagree, unclear };
  if (judged.length === 0) return { verdict: ratios.length > 0 ? "too few samples" : "not measured", ...counts };
  const clear = agree + disagree;
  let verdict: Evidence["verdict"] = "mixed";
  if (clear < judged.length * CLEAR_SHARE) verdict = "no clear difference";
  else if (agree >= clear * MAJORITY) verdict = "holds";
  else if (disagree >= clear * MAJORITY) verdict = "does not hold";
  return { verdict, ...counts, ratio: estimate(judged.map(({ value }) => value)).value };
}

/** The thesis's eight findings, judged on the results of one place. */
export function judgeFindings(series: readonly Series[]): Finding[] {
  const timed = (timing: Series["timing"]): Series[] =>
    series.filter((one) => one.timing === timing && !one.flaw && !one.aside && !one.hidden);
  return CLAIMS.map(({ claim, basis, ratios }) => ({
    claim,
    basis,
    endToEnd: weigh(ratios(timed("end-to-end"))),
    transport: weigh(ratios(timed("transport"))),
  }));
}

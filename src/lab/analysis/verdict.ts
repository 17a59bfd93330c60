// Whether a difference between two sets of runs is larger than the scatter that those runs show.
// Everything here works on logarithms, where "1.3 times" is the same distance at every size.
import { mean, median, sampleVariance, sum } from "../libraries/simple-statistics.ts";
import { BLOCKS_NEEDED, type Estimate, MARGIN, studentLimit } from "../statistics/index.ts";

/** The slowdowns that pass, however clear they are. */
export interface Allowance {
  /** A factor. */
  tolerance: number;
  /** The milliseconds that waking a thread may add in one run and not in the next. */
  wakeUp?: number;
}

export const DEFAULT_TOLERANCE = 1.2;

/** A comparison that cannot rule out a slowdown of this factor says so. */
const SLOWDOWN_TO_CATCH = 1.3;

/** The runs on each side that show the scatter between runs. */
export const RUNS_NEEDED = 3;

/**
 * Threads wake quickly all through one run and slowly all through the next, which the blocks of one run cannot show.
 * So with too few runs, a difference of up to this many milliseconds for each worker is left undecided.
 */
export const UNSEEN_WAKE_UP = 0.1;

/** The most that waking is taken to slow a round trip, as a factor. */
const MAX_WAKE_UP_FACTOR = 5;

/** The chance, over all comparisons together, that scatter passes for a change. Blocks give a cautious scatter already. */
const RISK = { byRuns: 0.01, byBlocks: 0.05 };

/** Measurements within this factor in size scatter alike, and are each other's peers. */
const PEER_RANGE = 5;

/** The most degrees of freedom that blocks and peers count for. */
const BORROWED_FREEDOM = 10;

/** The verdicts, in the order in which they are listed. */
export const VERDICTS = [
  "regression",
  "improvement",
  "too few runs",
  "too noisy",
  "worse, within noise",
  "better, within noise",
  "no clear difference",
  "too few samples",
] as const;

export type Verdict = (typeof VERDICTS)[number];

/** One run of one measurement, as logarithms in which higher is worse. */
export interface Run {
  level: number;
  /** Its best block. */
  best: number;
  /** The variance of `level`, as far as the run itself shows it. */
  variance?: number;
}

/** The runs of one measurement in both folders. */
export interface Pair {
  before: Run[];
  after: Run[];
  unit?: string;
  /** Its value in the first folder. */
  size: number;
  /** The share by which it grows if every wake-up takes a millisecond longer. */
  wakeUpShare: number;
}

/** A run from its blocks' times. Neighbouring blocks are not independent, so scatter is taken over stretches of them. */
export function runOfBlocks(blocks: readonly number[]): Run {
  const logs = blocks.map(Math.log);
  const count = Math.min(BLOCKS_NEEDED, logs.length);
  const edge = (stretch: number): number => Math.floor((stretch * logs.length) / count);
  const stretches = Array.from({ length: count }, (_, index) => median(logs.slice(edge(index), edge(index + 1))));
  const variance = count >= 3 ? sampleVariance(stretches) / count : undefined;
  return { level: median(logs), best: logs.reduce((a, b) => Math.min(a, b)), variance };
}

/** A pair with what its own runs show. */
interface Seen extends Pair {
  change: number;
  /** The degrees of freedom between runs: 0 with one run on each side. */
  freedom: number;
  betweenRuns: number;
}

function observe(pair: Pair): Seen {
  const sides = [pair.before, pair.after].map((runs) => runs.map(({ level }) => level));
  const freedom = sides[0].length + sides[1].length - 2;
  const squares = sides.map((levels) => (levels.length > 1 ? sampleVariance(levels) * (levels.length - 1) : 0));
  return { ...pair, change: mean(sides[1]) - mean(sides[0]), freedom, betweenRuns: sum(squares) / (freedom || 1) };
}

/**
 * The variance of one run's level, and its degrees of freedom. A few runs may agree by luck, so their own scatter is
 * raised towards that of their blocks and of their peers. A peer with no repeats shows its scatter only where it moved
 * the opposite way: a slowdown of the code speeds nothing up, so such moves are taken for noise.
 */
function scatterOf(own: Seen, peers: Seen[]): { variance: number; freedom: number } | undefined {
  const withinRuns = [...own.before, ...own.after].flatMap(({ variance }) => variance ?? []);
  if (own.freedom === 0 && withinRuns.length < 2) return undefined;
  const ofPeers = peers.map(({ freedom, betweenRuns, change }) => {
    if (freedom > 0) return betweenRuns;
    return change * own.change < 0 ? change ** 2 : 0;
  });
  const [withinRun, amongPeers] = [withinRuns, ofPeers].map((variances) => (variances.length ? mean(variances) : 0));
  if (own.freedom === 0) {
    // What sways a stretch of blocks can as well sway a whole run, so it is not taken to average out.
    return { variance: Math.max(withinRun * BLOCKS_NEEDED, amongPeers), freedom: BORROWED_FREEDOM };
  }
  const borrowed = Math.max(withinRun, amongPeers);
  // Blocks say little about the scatter between runs, so beside real repeats they count for two degrees only.
  const weight = Math.min(BORROWED_FREEDOM, 2 + sum(peers.map(({ freedom }) => freedom)));
  const blended = (weight * borrowed + own.freedom * own.betweenRuns) / (weight + own.freedom);
  return { variance: Math.max(own.betweenRuns, blended), freedom: weight + own.freedom };
}

/** The logarithm of the largest change that the tolerance, or slower wake-ups, would explain. */
function explained({ wakeUpShare }: Pair, tolerance: number, wakeUp: number): number {
  const waking = wakeUp > 0 ? Math.min(MAX_WAKE_UP_FACTOR, 1 + wakeUp * wakeUpShare) : 1;
  return Math.log(Math.max(tolerance, waking));
}

/** Other work on a machine slows most blocks and spares a few. Slower code slows the best blocks too. */
function bestBlocksAgree({ before, after, change }: Seen): boolean {
  const [first, second] = [before, after].map((runs) => median(runs.map(({ best }) => best)));
  return (second - first) / change > 0.5;
}

/** How many times worse the second folder is, with its 95% interval, and what to make of that. */
export interface Judgement {
  ratio?: Estimate;
  verdict: Verdict;
}

function judge(own: Seen, peers: Seen[], comparisons: number, { tolerance, wakeUp }: Allowance): Judgement {
  const { before, after, change } = own;
  const scatter = scatterOf(own, peers);
  if (!scatter) return { ratio: { value: Math.exp(change) }, verdict: "too few samples" };
  const error = Math.sqrt(scatter.variance * (1 / before.length + 1 / after.length));
  const reach = studentLimit(0.05, scatter.freedom) * error;
  const ratio: Estimate = { value: Math.exp(change), interval: [Math.exp(change - reach), Math.exp(change + reach)] };

  const isRepeated = Math.min(before.length, after.length) >= RUNS_NEEDED;
  const risk = (own.freedom > 0 ? RISK.byRuns : RISK.byBlocks) / comparisons;
  const least = Math.max(
    studentLimit(risk, scatter.freedom) * error,
    explained(own, tolerance, wakeUp ?? (isRepeated ? 0 : UNSEEN_WAKE_UP)),
  );
  if (Math.abs(change) > least && bestBlocksAgree(own)) {
    return { ratio, verdict: change > 0 ? "regression" : "improvement" };
  }
  const looksSlower = change > explained(own, tolerance, wakeUp ?? 0);
  const mayBeSlower = change + reach > explained(own, Math.max(tolerance, SLOWDOWN_TO_CATCH), wakeUp ?? 0);
  if (looksSlower || mayBeSlower) {
    return { ratio, verdict: isRepeated ? "too noisy" : "too few runs" };
  }
  if (Math.abs(change) <= Math.max(reach, Math.log(MARGIN))) return { ratio, verdict: "no clear difference" };
  return { ratio, verdict: change > 0 ? "worse, within noise" : "better, within noise" };
}

/** Judges all the comparisons of two folders together, since they share the risk of a false alarm. */
export function judgePairs(pairs: readonly Pair[], allowance: Allowance): Judgement[] {
  const seen = pairs.map((pair) => (pair.before.length > 0 && pair.after.length > 0 ? observe(pair) : undefined));
  const usable = seen.filter((one) => one !== undefined);
  return seen.map((own) => {
    if (!own) return { verdict: "too few samples" };
    const peers = usable.filter(
      (other) =>
        other !== own &&
        other.unit === own.unit &&
        Math.max(other.size / own.size, own.size / other.size) <= PEER_RANGE,
    );
    return judge(own, peers, usable.length, allowance);
  });
}

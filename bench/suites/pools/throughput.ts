import { type MeasureOptions, measure, type Workload } from "../../../src/lab/measure/index.ts";
import { Random } from "../../../src/lab/statistics/index.ts";
import { budget, expectResult, type Findings, type SuiteContext, toFindings } from "../cases.ts";
import { type AnyPool, againstAll, type Contest, withPools } from "./contenders.ts";
import { checkSums, type Job, jobOf, submitSums } from "./jobs.ts";
import { SIZE } from "./open.ts";

/** The speed-up that is within 3% of the best. */
export const NEARLY = 1 / 1.03;

function racePools<Input>(
  contest: Contest,
  run: (pool: AnyPool, input: Input) => unknown,
  workload: Workload<Input>,
  options: MeasureOptions,
  target?: number,
): Promise<Findings> {
  return withPools(contest, async (pools) => {
    const contenders = pools.map((pool) => ({ name: pool.name, run: (input: Input) => run(pool, input) }));
    return toFindings(await measure(contenders, workload, options), target ? againstAll(pools, target) : {});
  });
}

/** Tiny tasks, each awaited before the next. */
export function oneByOne(context: SuiteContext, contest: Contest, target?: number): Promise<Findings> {
  let next = 0;
  const workload: Workload<number> = {
    next: () => next++,
    check: (a, sum) => expectResult(sum, a + 1),
    checkEveryRun: true,
  };
  return racePools(contest, (pool, a) => pool.run("add", { a, b: 1 }), workload, budget(context, 3000), target);
}

/** Tiny tasks, `count` at once. */
export function inFlight(context: SuiteContext, count: number, contest: Contest, target: number): Promise<Findings> {
  const workload: Workload<number> = {
    next: () => count,
    check: (_, sums) => checkSums(sums as number[], count),
    operations: count,
  };
  // Each worker compiles its own code, and with more threads than cores that takes many batches.
  const options = { ...budget(context, 4000), ...(context.quick ? {} : { warmUp: 700, block: 60 }) };
  return racePools(contest, (pool) => Promise.all(submitSums(pool, count)), workload, options, target);
}

/** Submits a batch at once, and times it until the last answer. Round by round, every pool gets the same batch. */
function batches(
  context: SuiteContext,
  batchOf: (random: Random) => Job[],
  timeBox: number,
  target: number,
  size: number,
): Promise<Findings> {
  const operations = batchOf(new Random(context.entry.seed)).length;
  const turns = new Map<AnyPool, number>();
  const run = (pool: AnyPool): Promise<unknown> => {
    const turn = turns.get(pool) ?? 0;
    turns.set(pool, turn + 1);
    return Promise.all(batchOf(new Random(context.entry.seed + turn)).map((job, id) => job(pool, id)));
  };
  const workload: Workload<undefined> = {
    next: () => undefined,
    check: (_, done) => expectResult((done as unknown[]).length, operations),
    operations,
  };
  // One batch to warm up and one in each block, so that the pools' turns stay in step.
  return racePools({ size }, run, workload, { ...budget(context, timeBox), warmUp: 0, maxRunsPerBlock: 1 }, target);
}

/** Tasks of 10 ms, 16 for each core in use. */
export function even(
  context: SuiteContext,
  target: number,
  size: number = SIZE,
  cores: number = SIZE,
): Promise<Findings> {
  const jobs = Array<Job>(16 * cores).fill(jobOf(10));
  return batches(context, () => jobs, 12_000, target, size);
}

/** 99% at 0.1 ms and 1% at 100 ms, shuffled; 200 tasks for each worker. */
export function mixed(context: SuiteContext): Promise<Findings> {
  const [short, long] = [jobOf(0.1), jobOf(100)];
  const jobs = Array.from({ length: 200 * SIZE }, (_, i) => (i % 100 === 0 ? long : short));
  return batches(context, (random) => random.shuffled(jobs), 20_000, NEARLY, SIZE);
}

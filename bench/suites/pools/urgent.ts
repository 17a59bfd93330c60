import { type BlockVariant, measureBlocks, realClock } from "../../../src/lab/measure/index.ts";
import { BLOCKS_NEEDED, Random, SAMPLES_NEEDED } from "../../../src/lab/statistics/index.ts";
import { type Findings, type SuiteContext, timed, toFindings } from "../cases.ts";
import { type AnyPool, withPools } from "./contenders.ts";
import { type Job, jobOf } from "./jobs.ts";
import { SIZE } from "./open.ts";

const MEAN_GAP = 8;
const WARM_UP_CALLS = 30;
const TARGET = 30;

/**
 * The latencies of urgent calls that arrive at random, whether or not the last has returned. There is one long job for
 * each worker and no backlog, which is the kindest load for a pool that cannot preempt.
 */
async function latencies(pool: AnyPool, long: Job, urgent: Job, calls: number, random: Random): Promise<number[]> {
  let stopped = false;
  const keepBusy = async (): Promise<void> => {
    for (let id = 0; !stopped; id++) await long(pool, id);
  };
  const samples: number[] = [];
  const timeCall = async (id: number, delay: number): Promise<void> => {
    await realClock.sleep(delay);
    const from = performance.now();
    await urgent(pool, id);
    samples.push(performance.now() - from);
  };
  const busy = Array.from({ length: SIZE }, keepBusy);
  let at = 0;
  const arrivals = Array.from({ length: calls }, (_, id) => {
    at += MEAN_GAP * (0.5 + random.float());
    return timeCall(id, at);
  });
  const answered = Promise.all(arrivals).finally(() => {
    stopped = true;
  });
  await Promise.all([answered, ...busy]);
  return samples;
}

/** An urgent 1 ms call while every worker runs 200 ms jobs. A quick run has too few samples to state a p99. */
export function urgentCall({ quick, entry: { seed } }: SuiteContext): Promise<Findings> {
  const [long, urgent] = [jobOf(200), jobOf(1, "urgent")];
  const calls = quick ? 15 : Math.ceil(SAMPLES_NEEDED.p99 / BLOCKS_NEEDED);
  return withPools({ size: SIZE, priorities: true }, async (pools) => {
    const contenders = pools.map(
      (pool): BlockVariant => ({
        name: pool.name,
        maxBatch: 1,
        runBlock: (_plan, _expected, round) =>
          latencies(pool, long, urgent, round === undefined ? WARM_UP_CALLS : calls, new Random(seed + (round ?? -1))),
      }),
    );
    const measured = await measureBlocks(contenders, { seed, warmUp: 0, timeout: 10_000, maxRounds: BLOCKS_NEEDED });
    const ours = measured.variants[0].percentiles.p99;
    const tails = measured.variants.flatMap(({ name, percentiles: { p99, count } }, index) => {
      if (p99 === undefined) return [];
      const against = index > 0 && ours !== undefined ? [ours] : undefined;
      return { ...timed(`${name}, p99`, [p99], against, TARGET), percentiles: { count } };
    });
    return { timings: [...toFindings(measured).timings, ...tails] };
  });
}

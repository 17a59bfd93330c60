import { type BlockVariant, measure, measureBlocks, realClock } from "../../src/lab/measure/index.ts";
import { expectedResult, workUnit } from "../../src/lab/measure/work.ts";
import { Random } from "../../src/lab/statistics/index.ts";
import { createScheduler } from "../../src/scheduler/index.ts";
import { type JobRunner, jobRunners, POST_TASK, REACT } from "../methods/schedulers.ts";
import { budget, type Findings, type Suite, type SuiteContext, type Targets, toFindings } from "./cases.ts";

const BURST = 1000;
/** Timers are of random lengths, since a fixed 10 ms would always meet the scheduler's 5 ms rounds at one point. */
const TIMER_MS = { least: 5, most: 14 };
const LOAD_MS = 150;
const QUEUES = [1_000_000, 100_000, 10_000, 1000];
/** Each block of the queues' case runs at least this many jobs. */
const BLOCK_JOBS = 50_000;
const HOUR = 3_600_000;

/** From 1,000 jobs to 1,000,000, log n doubles and √n grows 32-fold. The rest of this allowance is for caches. */
const MAX_GROWTH = 10;

/** Submits `count` jobs at once. Resolves, when the last has run, with how many ran after all were submitted. */
function burst(submit: JobRunner["submit"], count: number): Promise<number> {
  return new Promise((resolve) => {
    let ran = 0;
    let early = 0;
    const job = (): void => {
      if (++ran === count) resolve(ran - early);
    };
    for (let i = 0; i < count; i++) submit(job);
    early = ran;
  });
}

function checkQueued(count: number, queued: unknown): void {
  if (queued !== count) throw new Error(`${queued} of ${count} jobs were queued.`);
}

async function emptyJobs(context: SuiteContext): Promise<Findings> {
  const contenders = jobRunners().map(({ name, submit }) => ({ name, run: (count: number) => burst(submit, count) }));
  const workload = { next: () => BURST, check: checkQueued, operations: BURST };
  const targets: Targets = { [REACT]: 0.8 };
  if (contenders.some(({ name }) => name === POST_TASK)) targets[POST_TASK] = 1;
  return toFindings(await measure(contenders, workload, budget(context, 2000)), targets);
}

/** How late each of a chain of timers is while one long job runs. */
async function timerDelays({ grind }: JobRunner, random: Random): Promise<number[]> {
  const end = realClock.now() + LOAD_MS;
  let state = 1;
  let units = 0;
  const load = grind(() => {
    state = workUnit(state);
    units++;
    return realClock.now() < end;
  });
  const delays: number[] = [];
  // The last timer must be due while the job still runs.
  do {
    const ms = TIMER_MS.least + random.below(TIMER_MS.most - TIMER_MS.least + 1);
    const due = realClock.now() + ms;
    await realClock.sleep(ms);
    delays.push(Math.max(realClock.now() - due, 0));
  } while (realClock.now() + 2 * TIMER_MS.most < end);
  await load;
  if (units === 0 || state !== expectedResult(1, units)) throw new Error("The long job gave a wrong result.");
  return delays;
}

async function timersUnderLoad(context: SuiteContext): Promise<Findings> {
  const random = new Random(context.entry.seed);
  const contenders = jobRunners().map((runner) => ({
    name: runner.name,
    maxBatch: 1,
    runBlock: () => timerDelays(runner, random),
  }));
  return toFindings(await measureBlocks(contenders, { ...budget(context, 4000), warmUp: 0 }));
}

const queueName = (size: number): string => `${size.toLocaleString("en-US")} queued`;

function queueOf(size: number, random: Random): BlockVariant {
  const scheduler = createScheduler();
  const submit = (job: () => void): unknown => scheduler.run(job, [], { deadline: HOUR * (1 + random.float()) });
  return {
    name: queueName(size),
    maxBatch: 1,
    async runBlock() {
      const bursts = Math.ceil(BLOCK_JOBS / size);
      const start = realClock.now();
      for (let i = 0; i < bursts; i++) checkQueued(size, await burst(submit, size));
      return [(realClock.now() - start) / (bursts * size)];
    },
  };
}

async function longQueues({ quick, entry: { seed } }: SuiteContext): Promise<Findings> {
  const random = new Random(seed);
  const contenders = QUEUES.map((size) => queueOf(size, random));
  const measured = await measureBlocks(contenders, { seed, warmUp: 0, timeBox: 1, minRounds: quick ? 1 : undefined });
  return toFindings(measured, { [queueName(1000)]: 1 / MAX_GROWTH });
}

/** The scheduler of one thread. Node and WebKit have no `scheduler.postTask`. */
export const scheduler: Suite = {
  name: "scheduler",
  about: "jobs on one thread, at default options",
  cases: [
    { name: "an empty job, in bursts of 1,000", measure: emptyJobs },
    { name: "delay of a timer during a long job", measure: timersUnderLoad },
    { name: "a job in a queue with random deadlines", measure: longQueues },
  ],
};

import { measureBlocks, realClock } from "../../../src/lab/measure/index.ts";
import { geometricMean } from "../../../src/lab/statistics/index.ts";
import { measureLevels } from "../../../src/lab/suites/preemption/paper.ts";
import {
  type Bundle,
  GENERATORS,
  JOB,
  kernelWorks,
  loadCompiled,
  MEAN,
  measureWays,
  ORDINARY,
  PLAIN,
  timeRun,
  type Work,
  wholeRuns,
} from "../../../src/lab/suites/preemption/slowdown.ts";
import { createScheduler, type Host } from "../../../src/scheduler/index.ts";
import {
  budget,
  type Findings,
  isV8,
  type Suite,
  type SuiteContext,
  skip,
  type Timed,
  timed,
  toFindings,
} from "../cases.ts";
import { measureHolds } from "./holds.ts";
import { idiomWorks, packageWorks } from "./works.ts";

const KERNELS = new URL("./kernels.js", import.meta.url);
const IDIOMS = new URL("./idioms.js", import.meta.url);
const PACKAGES = new URL("./packages.js", import.meta.url);
const COMPILING = new URL("./compiling.node.js", import.meta.url);

/** So many that unwinding the deep stack, which happens once, does not show. */
const RESUMES = 250_000;
const DEEP = 1000;

/** Two costs count as the same within this factor. */
const SAME = 1.1;

/** The most that may be lost to plain code, by each work and by their geometric mean. */
interface Limits {
  each?: number;
  mean?: number;
}

/** Sets the first of `ways` against plain code and the rest. */
async function slowdowns(
  context: SuiteContext,
  bundle: URL,
  works: Work[],
  ways: string[],
  limits: Limits,
): Promise<Findings> {
  const [subject, ...others] = ways;
  // A package has hundreds of functions for the engine to optimise.
  const warmUp = bundle === PACKAGES && !context.quick ? 1000 : 200;
  const { blocks } = await measureWays(bundle, works, [PLAIN, ...ways], {
    ...budget(context, 600 * Math.max(works.length, 10)),
    warmUp,
  });
  const timings = [...works.map(({ name }) => name), MEAN].flatMap((work) => {
    const own = blocks(work, subject);
    const limit = work === MEAN ? limits.mean : limits.each;
    return [
      timed(work, own),
      timed(`  ${PLAIN}`, blocks(work, PLAIN), own, limit && 1 / limit),
      ...others.map((way) => timed(`  ${way}`, blocks(work, way), own)),
    ];
  });
  return { timings };
}

async function idioms(context: SuiteContext, limits: Limits): Promise<Findings> {
  return slowdowns(
    context,
    IDIOMS,
    idiomWorks(context.entry.seed, Object.keys(await import(IDIOMS.href))),
    [JOB],
    limits,
  );
}

/** Each round loads both bundles anew, and runs each work once. A line is the geometric mean of a bundle's works. */
async function firstRuns({ entry: { seed }, quick }: SuiteContext): Promise<Findings> {
  const scheduler = createScheduler();
  const timings: Timed[] = [];
  const suites = {
    idioms: [IDIOMS, idiomWorks(seed, Object.keys(await import(IDIOMS.href)))],
    packages: [PACKAGES, packageWorks(seed)],
  } as const;
  for (const [name, [url, works]] of Object.entries(suites)) {
    const [asJob, plain]: number[][] = [[], []];
    for (let round = 0; round < (quick ? 1 : 5); round++) {
      const source: Bundle = await import(`${url.href}?first=${round}`);
      const compiled = await loadCompiled(url, `first ${round}`);
      const [jobTimes, plainTimes]: number[][] = [[], []];
      for (const { entry, args } of works) {
        const start = realClock.now();
        const expected = await source[entry](...args);
        plainTimes.push(realClock.now() - start);
        jobTimes.push(await timeRun(() => scheduler.run(compiled[entry], args), expected));
      }
      asJob.push(geometricMean(jobTimes));
      plain.push(geometricMean(plainTimes));
    }
    timings.push(timed(name, asJob), timed(`  ${PLAIN}`, plain, asJob));
  }
  return { timings };
}

async function holds({ entry: { seed } }: SuiteContext): Promise<Findings> {
  const bundle = await loadCompiled(PACKAGES, "holds");
  // A loop that allocates nothing shows how much of a hold is the machine's own.
  const found = [await measureHolds(await loadCompiled(KERNELS, "holds"), kernelWorks()[0])];
  for (const work of packageWorks(seed)) found.push(await measureHolds(bundle, work));
  return { timings: found.map(({ hold }) => hold), amounts: found.flatMap(({ longest }) => longest ?? []) };
}

/** With a budget of 1, and a clock on which every round is over at the next look, a job suspends at every point. */
async function resuming(context: SuiteContext): Promise<Findings> {
  const { atDepth } = await loadCompiled(KERNELS, "resuming");
  const contenders = [DEEP, 1].map((depth) => {
    const run = async (): Promise<unknown> => {
      let looks = 0;
      let turns = 0;
      const turn = (callback: () => void): void => {
        turns++;
        Promise.resolve().then(callback);
      };
      const host: Host = { now: () => 6 * looks++, turn, timer: () => () => {} };
      const count = await createScheduler({ host }).run(atDepth, [depth, RESUMES], { budget: 1 });
      if (turns < RESUMES) throw new Error(`It was resumed only ${turns} times.`);
      return count;
    };
    return wholeRuns(`depth ${depth}`, run, RESUMES + depth - 1, RESUMES);
  });
  return toFindings(await measureBlocks(contenders, budget(context, 2000)), { "depth 1": 1 / SAME });
}

async function compiling({ engine }: SuiteContext): Promise<Findings> {
  if (engine !== "node") return skip("the compiler runs in Node");
  return (await import(COMPILING.href)).measureCompiling();
}

/** Compiled code against its own source. A speed-up of 0.5× over plain code is a slowdown of 2×. */
export const preemption: Suite = {
  name: "preemption",
  about: "compiled code against plain code, on fixed work",
  cases: [
    {
      name: "kernels, as jobs",
      measure: (context) =>
        slowdowns(
          context,
          KERNELS,
          kernelWorks(),
          [JOB, GENERATORS],
          isV8(context) ? { each: 2, mean: 1.5 } : { mean: 2.5 },
        ),
    },
    {
      name: "kernels, called from ordinary code",
      measure: (context) => slowdowns(context, KERNELS, kernelWorks(), [ORDINARY], { each: 1.3, mean: 1.3 }),
    },
    { name: "idioms, as jobs", measure: (context) => idioms(context, isV8(context) ? { each: 3, mean: 1.8 } : {}) },
    { name: "the first run of each idiom and package", measure: firstRuns },
    {
      name: "packages, as jobs",
      measure: (context) =>
        slowdowns(context, PACKAGES, packageWorks(context.entry.seed), [JOB], isV8(context) ? { mean: 2 } : {}),
    },
    {
      name: "packages, called from ordinary code",
      measure: (context) =>
        slowdowns(context, PACKAGES, packageWorks(context.entry.seed), [ORDINARY], { each: 1.3, mean: 1.3 }),
    },
    { name: "holds of the thread, once warm", measure: holds },
    { name: "suspending and resuming", measure: resuming },
    {
      name: "a round of the paper's counter loop",
      measure: async (context) => toFindings(await measureLevels(KERNELS, budget(context, 1500))),
    },
    { name: "compiling", measure: compiling },
  ],
};

import { calibrate } from "../../measure/work.ts";
import { Random } from "../../statistics/random.ts";
import type { Findings, Suite, SuiteContext } from "../suite.ts";
import { generateTaskSet, type TaskSet, utilisationOf } from "./generate.ts";
import { parseTaskSets } from "./read.ts";
import { planReleases } from "./releases.ts";
import { runReleases, SYSTEMS } from "./run.ts";
import { combine, runsTable, type SetRun } from "./summary.ts";

const TENTHS = 10;
const SETS_PER_TENTH = 3;

/** In ms. `run` is for each system. */
const FULL = { calibration: 900, run: 10_000 };
const QUICK = { calibration: 90, run: 300 };

/** The set that a seed stands for. Its last digit gives the utilisation: 1 for 0.1, and so on, up to 0 for 1. */
export function setOfSeed(seed: number): TaskSet {
  return generateTaskSet((seed % TENTHS || TENTHS) / TENTHS, seed);
}

/** Runs one set under each system, in seeded order, with the same work. A time box is shared among the three. */
async function measureSet(tasks: TaskSet, { entry, quick, signal, progress }: SuiteContext): Promise<Findings> {
  const times = quick ? QUICK : FULL;
  const duration = entry.timeBox / SYSTEMS.length || times.run;
  const unitTime = await calibrate(times.calibration);
  const releases = planReleases(tasks, duration, unitTime);
  const planned = utilisationOf(tasks);
  const runs: SetRun[] = [];
  for (const [turn, system] of new Random(entry.seed).shuffled(SYSTEMS).entries()) {
    const watch = { signal, progress: (fraction: number) => progress((turn + fraction) / SYSTEMS.length) };
    const { units, ...run } = await runReleases(system, releases, duration, watch);
    const reached = units && (planned * run.jobTime) / (units * unitTime);
    runs[SYSTEMS.indexOf(system)] = { ...run, system, planned, reached, released: releases.length };
  }
  return { tables: [runsTable(runs)] };
}

/** Section IV-C of "RT.js: Practical Real-Time Scheduling for Web Applications". Each set is an entry. */
export const tasksets: Suite = {
  name: "tasksets",
  about: "Missed deadlines of periodic task sets under plain JavaScript, FP and EDF",
  entries: () => Array.from({ length: TENTHS * SETS_PER_TENTH }, (_, index) => ({ test: "tasksets", seed: index + 1 })),
  measure(context) {
    const { taskSet, seed } = context.entry;
    return measureSet(taskSet ? parseTaskSets(taskSet)[0] : setOfSeed(seed), context);
  },
  combine,
};

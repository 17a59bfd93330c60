// Periodic task sets, as in section IV-C of "RT.js: Practical Real-Time Scheduling for Web Applications".
import { Random } from "../../statistics/random.ts";

/** A task releases a job every `period` ms, which needs `wcet` ms and is due at the next release. */
export interface Task {
  readonly wcet: number;
  readonly period: number;
}

/** Independent tasks, all first released at the same moment. */
export type TaskSet = readonly Task[];

const TASKS = 15;
const SHORTEST_PERIOD = 15;
const LONGEST_PERIOD = 5000;

/** The share of one core that a set asks for. */
export function utilisationOf(tasks: TaskSet): number {
  return tasks.reduce((sum, { wcet, period }) => sum + wcet / period, 0);
}

/** 15 tasks with log-uniform periods of 15 to 5,000 whole ms, whose utilisations add up to `utilisation`. */
export function generateTaskSet(utilisation: number, seed: number): TaskSet {
  if (!(utilisation > 0 && utilisation <= 1)) {
    throw new RangeError(`utilisation must be above 0 and at most 1, not ${utilisation}.`);
  }
  const random = new Random(seed);
  // The gaps between sorted uniform cuts are uniform over all splits. Up to a sum of 1, so is the paper's randfixedsum.
  const cuts = [0, ...Array.from({ length: TASKS - 1 }, () => random.float()).sort((a, b) => a - b), 1];
  return Array.from({ length: TASKS }, (_, index) => {
    const period = Math.round(SHORTEST_PERIOD * (LONGEST_PERIOD / SHORTEST_PERIOD) ** random.float());
    return { wcet: (cuts[index + 1] - cuts[index]) * utilisation * period, period };
  });
}

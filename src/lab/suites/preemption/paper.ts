// Section IV-B of "RT.js: Practical Real-Time Scheduling for Web Applications": what a preemption point costs.
import { createScheduler } from "../../../scheduler/index.ts";
import {
  type Measurement,
  type MeasureOptions,
  measure,
  pointOf,
  resultOf,
  type Variant,
} from "../../measure/index.ts";
import type { Figure, Table } from "../../results/format.ts";
import { type Estimate, mean, variance } from "../../statistics/index.ts";
import { counterAtLevel, counterWithBudget, drain } from "./generators.ts";
import { type Bundle, loadCompiled } from "./slowdown.ts";

const ROUNDS = 256 * 1024;
const NS_PER_MS = 1e6;
const BUDGETS = [1, 3, 10, 30, 100, 300, 1000, 3000];

const BASELINE = "Baseline";
const LEVELS = ["Generator, 1 level", "Generator, 2 levels", "Generator, 3 levels"];
const STRETTO = "Stretto, as a job";
const GENERATOR = "Generator";

/** The means in the paper's table II, in ns. */
const PAPER: Record<string, number> = { [BASELINE]: 0.98, [LEVELS[0]]: 18.8, [LEVELS[1]]: 49.1, [LEVELS[2]]: 71.45 };

function timeCounters(variants: Variant<number>[], options: MeasureOptions): Promise<Measurement> {
  const check = (rounds: number, count: unknown): void => {
    if (count !== rounds) throw new Error(`It counted to ${count}, not ${rounds}.`);
  };
  return measure(variants, { next: () => ROUNDS, check, operations: ROUNDS }, options);
}

/** Times one round of the counter loop: plain, at each level of generators, and compiled. */
export async function measureLevels(kernels: URL, options: MeasureOptions): Promise<Measurement> {
  const [plain, compiled]: Bundle[] = await Promise.all([import(kernels.href), loadCompiled(kernels, "levels")]);
  const scheduler = createScheduler();
  const variants: Variant<number>[] = [
    { name: STRETTO, run: (rounds) => scheduler.run(compiled.counter, [rounds]) },
    { name: BASELINE, run: plain.counter },
    ...LEVELS.map((name, index) => ({ name, run: (rounds: number) => drain(counterAtLevel(index + 1, rounds)) })),
  ];
  return timeCounters(variants, options);
}

/** The paper's table II, from `measureLevels`. */
export function levelsTable(measurement: Measurement): Table {
  const timesOf = (name: string): number[] => resultOf(measurement, name).blocks.map((ms) => ms * NS_PER_MS);
  const rounded = (value: number): number => Number(value.toFixed(2));
  const rows = [BASELINE, ...LEVELS, STRETTO].map((name) => {
    const times = timesOf(name);
    const added = name === BASELINE ? "-" : rounded(mean(times) - mean(timesOf(BASELINE)));
    return [name, rounded(mean(times)), rounded(Math.sqrt(variance(times))), added, PAPER[name] ?? "-"];
  });
  return {
    title: "One round of a counter loop, in ns (the paper's table II)",
    caption:
      "Generators yield in every round, with no scheduler. The job has default options. Deviations are of blocks.",
    columns: ["Variant", "Mean", "Standard deviation", "For each point", "The paper's mean"],
    rows,
  };
}

/** The paper's figure 4, with compiled code beside it. */
export async function budgetFigure(kernels: URL, options: MeasureOptions): Promise<Figure> {
  const [plain, compiled]: Bundle[] = await Promise.all([import(kernels.href), loadCompiled(kernels, "budgets")]);
  const scheduler = createScheduler();
  const variants = BUDGETS.flatMap((budget): Variant<number>[] => [
    { name: `${GENERATOR} ${budget}`, run: (rounds) => drain(counterWithBudget(budget, rounds)) },
    { name: `${STRETTO} ${budget}`, run: (rounds) => scheduler.run(compiled.counter, [rounds], { budget }) },
  ]);
  const measurement = await timeCounters([...variants, { name: BASELINE, run: plain.counter }], options);
  const timeOf = (name: string, budget: number): Estimate =>
    resultOf(measurement, name === BASELINE ? name : `${name} ${budget}`).time;
  return {
    title: "Cost of a preemption point, by budget (the paper's figure 4)",
    caption:
      "A point's overhead is its height above the baseline. With its budget spent, a generator yields, and a job looks at the clock.",
    mark: "lines",
    x: { label: "Budget", scale: "log" },
    y: { label: "One round of the loop", unit: "ms", scale: "log" },
    better: "lower",
    series: [GENERATOR, STRETTO, BASELINE].map((name) => ({
      name,
      points: BUDGETS.map((budget) => pointOf(budget, timeOf(name, budget))),
    })),
  };
}

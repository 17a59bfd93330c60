import { PATTERNS } from "../../../src/lab/suites/patterns/patterns.ts";
import type { PatternResult } from "../../../src/lab/suites/patterns/rounds.ts";
import { type Suite, type Timed, timed } from "../cases.ts";
import { patternCases } from "../patterns/index.ts";

const START_TARGET = 0.9;

const POOL_PATTERNS = PATTERNS.map((pattern) =>
  pattern.figure === "start" ? { ...pattern, title: "importing and making the pool, to an answer" } : pattern,
);

const main = new URL("./pool-way.node.js", import.meta.url).href;
const WAYS = ["stretto", "piscina", "tinypool", "poolifier", "poolifier+queue"].map((name) => ({ name, main }));

function rowsOf({ pattern, ways: [ours, ...rivals] }: PatternResult): Timed[] {
  const target = pattern.figure === "start" ? START_TARGET : 1;
  return [timed(ours.name, ours.rounds), ...rivals.map(({ name, rounds }) => timed(name, rounds, ours.rounds, target))];
}

/** The lab's app patterns, through `createPool` beside piscina, tinypool and poolifier. */
export const poolPatterns: Suite = {
  name: "pool-patterns",
  about: "calls as apps make them, through pools of equal size",
  cases: patternCases(POOL_PATTERNS, () => WAYS, rowsOf),
};

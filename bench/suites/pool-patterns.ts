import type { Way } from "../../src/lab/patterns/protocol.ts";
import { PATTERNS } from "../../src/lab/suites/patterns/patterns.ts";
import type { PatternResult } from "../../src/lab/suites/patterns/rounds.ts";
import { speedUpOf } from "../../src/lab/suites/patterns/tables.ts";
import { poolSize } from "../pools/size.ts";
import type { Findings, Suite } from "../suite.ts";
import { patternCases, timingOf } from "./patterns.ts";

const START_TARGET = 0.9;

const POOL_PATTERNS = PATTERNS.map((pattern) =>
  pattern.figure === "start" ? { ...pattern, title: "importing and making the pool, to an answer" } : pattern,
);

function poolWay(name: string, main: string, worker: string): Way {
  const urlOf = (stem: string): string => new URL(`./pool-patterns/${stem}.mjs`, import.meta.url).href;
  return { name, main: urlOf(main), worker: urlOf(worker), poolSize: poolSize() };
}

function poolWays(): Way[] {
  return [
    poolWay("stretto", "stretto-way", "stretto-worker"),
    poolWay("piscina", "piscina-way", "tasks"),
    poolWay("tinypool", "tinypool-way", "tasks"),
    poolWay("poolifier", "poolifier-way", "poolifier-worker"),
    poolWay("poolifier+queue", "poolifier-queue-way", "poolifier-worker"),
  ];
}

function findingsOf(result: PatternResult): Findings {
  if (result.skipped) return { skipped: result.skipped };
  const [ours, ...rivals] = result.ways;
  const target = result.pattern.figure === "start" ? START_TARGET : 1;
  const lines = rivals.map((way) => ({ ...timingOf(way), speedUp: speedUpOf(result, ours.name, way.name), target }));
  return { timings: [timingOf(ours), ...lines] };
}

/** The lab's app patterns, through `createPool` beside piscina, tinypool and poolifier. */
export const poolPatterns: Suite = {
  name: "pool-patterns",
  about: "calls as apps make them, through pools of equal size",
  nodeOnly: "the rival pools run only in Node",
  cases: patternCases(POOL_PATTERNS, poolWays, findingsOf),
};

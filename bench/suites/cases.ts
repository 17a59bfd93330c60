// What the cases of all suites share.
import { type Measurement, type MeasureOptions, speedUp } from "../../src/lab/measure/index.ts";
import type { Timed } from "../../src/lab/results/format.ts";
import { compare, estimate, percentiles } from "../../src/lab/statistics/index.ts";
import type { Findings, SuiteContext } from "../../src/lab/suites/suite.ts";

export type { Amount, Timed } from "../../src/lab/results/format.ts";
export type { Case, Findings, Suite, SuiteContext } from "../../src/lab/suites/suite.ts";

/** The least speed-up of the first contender, by rival's name. */
export type Targets = Record<string, number>;

/** Most targets are higher on V8. */
export const isV8 = ({ engine }: SuiteContext): boolean => engine === "node" || engine === "chromium";

/** What a case finds where it cannot run. */
export const skip = (reason: string): Findings => ({ skipped: [{ name: "the case", reason }] });

/** A list whose items `make` gives, in order. */
export const list = <Item>(length: number, make: (index: number) => Item): Item[] =>
  Array.from({ length }, (_, index) => make(index));

/** Throws unless a contender gave the right result. */
export function expectResult(actual: unknown, expected: unknown): void {
  if (actual !== expected) throw new Error(`Expected ${expected}, but got ${actual}.`);
}

/** How to measure a case that deserves about `timeBox` milliseconds in a full run. */
export function budget({ quick, entry: { seed } }: SuiteContext, timeBox: number): MeasureOptions {
  // No shorter warm-up will do: on two cores, the compiler's threads compete with the two being measured.
  const warmUp = 200;
  return quick ? { seed, timeBox: timeBox / 4, warmUp, block: 10 } : { seed, timeBox, warmUp };
}

/** A row for the time of each round. With Stretto's times as `ours`, it has the speed-up, and the least that will do. */
export function timed(name: string, blocks: number[], ours?: number[], target?: number): Timed {
  const ratio = ours && compare(ours, blocks);
  return { name, time: estimate(blocks), percentiles: percentiles(blocks), batch: 1, blocks, speedUp: ratio, target };
}

/** Sets the first contender against each of the others. */
export function toFindings(
  measured: Measurement & { transports?: Record<string, string> },
  targets: Targets = {},
): { timings: Timed[] } {
  const names = measured.variants.map(({ name }) => name);
  const unknown = Object.keys(targets).find((name) => !names.includes(name));
  if (unknown) throw new Error(`The target names ${unknown}, which was not measured.`);
  const timings = measured.variants.map((result, index) => ({
    ...result,
    transport: measured.transports?.[result.name],
    speedUp: index === 0 ? undefined : speedUp(measured, names[0], result.name),
    target: targets[result.name],
  }));
  return { timings };
}

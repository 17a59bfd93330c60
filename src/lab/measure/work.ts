// Fixed work: steps of a linear congruential generator, whose result can be checked without doing them again.
import { median } from "../statistics/index.ts";
import { realClock } from "./clock.ts";

const MULTIPLIER = 1_664_525;
const INCREMENT = 1_013_904_223;

/** A unit of work is 2^12 steps: a few microseconds. */
const UNIT_DOUBLINGS = 12;
const UNIT_STEPS = 2 ** UNIT_DOUBLINGS;

/** Does one unit of work. */
export function workUnit(state: number): number {
  let value = state | 0;
  for (let step = 0; step < UNIT_STEPS; step++) value = (Math.imul(value, MULTIPLIER) + INCREMENT) | 0;
  return value;
}

/** Does `units` of work without a break. */
export function work(state: number, units: number): number {
  let value = state;
  for (let unit = 0; unit < units; unit++) value = workUnit(value);
  return value;
}

/** What `work` gives, found by repeated doubling. */
export function expectedResult(state: number, units: number): number {
  let value = state;
  let multiplier = MULTIPLIER;
  let increment = INCREMENT;
  for (let steps = units * UNIT_STEPS; steps > 0; steps = Math.floor(steps / 2)) {
    if (steps % 2 === 1) value = (Math.imul(value, multiplier) + increment) | 0;
    increment = Math.imul(increment, multiplier + 1);
    multiplier = Math.imul(multiplier, multiplier);
  }
  return value;
}

const SAMPLES = 9;
const UNITS_PER_CLOCK_READING = 32;

/** The ms that a unit takes here: the median of samples that take `duration` ms in all. */
export async function calibrate(duration: number): Promise<number> {
  const samples: number[] = [];
  while (samples.length < SAMPLES) {
    await realClock.sleep(0);
    const start = realClock.now();
    let units = 0;
    let state = 1;
    do {
      state = work(state, UNITS_PER_CLOCK_READING);
      units += UNITS_PER_CLOCK_READING;
    } while (realClock.now() - start < duration / SAMPLES);
    samples.push((realClock.now() - start) / units);
    if (state !== expectedResult(1, units)) throw new Error("The calibration's work gave a wrong result.");
  }
  return median(samples);
}

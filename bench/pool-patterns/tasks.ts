// What every pool's workers do. Each task takes one argument, which is all that the rivals allow.
import { api } from "../../src/lab/patterns/api.ts";

/** The sum of two numbers. */
export const add = ({ a, b }: { a: number; b: number }): number => a + b;

/** Answers with its argument. */
export const echo = (value: unknown): unknown => value;

/** The slow handler. Its own time goes with each answer, since a later call might reach another worker. */
export const work = (value: unknown): [unknown, number] => [api.work(value), api.workTimes().at(-1) as number];

// What every pool's workers do. Only Stretto's preemptible worker gets this file through the compiler.
import { createRequire } from "node:module";
import type Mustache from "mustache";
import { api } from "../../../src/lab/suites/patterns/trial/api.ts";

const TEMPLATE = "<em>{{me}} loves {{you}}</em> ".repeat(80);

/** Loaded at its first use, so that it is no part of the time that a pool takes to start. */
let mustache: typeof Mustache | undefined;

/** A tiny task. Each task takes one argument, which is all that some pools allow. */
export function add({ a, b }: { a: number; b: number }): number {
  return a + b;
}

/** Answers with its argument. */
export const echo = (value: unknown): unknown => value;

/** The app patterns' slow handler. Its own time goes with each answer, since a later call might reach another worker. */
export const work = (value: unknown): [unknown, number] => [api.work(value), api.workTimes().at(-1) as number];

/** A fixed amount of work, which takes longer if its thread is kept waiting. */
export function churn({ steps, id }: { steps: number; id: number }): number {
  "use preempt";
  let state = 1;
  for (let i = 0; i < steps; i++) state = (Math.imul(state, 1664525) + (state >>> 15) + 1013904223) | 0;
  return state + id;
}

/** The same work under a second name, since poolifier gives priorities to functions, not to calls. */
export const urgent: typeof churn = churn;

/** The page that the book's server renders. */
export function render(names: { me: string; you: string }): string {
  mustache ??= createRequire(import.meta.url)("mustache") as typeof Mustache;
  return mustache.render(TEMPLATE, names);
}

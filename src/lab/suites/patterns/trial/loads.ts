// The calls of each load. Answers are kept, and checked only while no clock runs.
import { checkPayload } from "../../../payloads/check.ts";
import type { Calls, LoadName, LoadResult } from "./protocol.ts";

/** What a load needs of its engine. */
export interface Host {
  nextFrame(): Promise<unknown>;
  /** The milliseconds of CPU time that the process has used so far, if that can be read. */
  cpuTime(): Promise<number | undefined>;
}

type Load = (calls: Calls, host: Host) => Promise<LoadResult>;

const FRAMES = 30;
const CHAIN = 20;
const BURST = 100;
const HANDLER_CALLS = 300;
/** The calls in one sample of the loads that never rest. */
const BATCH = 1000;
const LOOP_MS = 900;
const IN_FLIGHT_MS = 250;

function makeValue(index: number): unknown {
  if (index % 3 === 0) return { id: index, kind: "move", at: { x: index + 0.5, y: -index }, tags: ["left", "shift"] };
  if (index % 3 === 1) return `search for item ${index}`;
  return new Float32Array(256).fill(index + 0.25, index % 256);
}

/** A record, a string and 256 floats in turn. No two are equal, so an answer that reaches the wrong call is caught. */
const VALUES = Array.from({ length: 300 }, (_, index) => makeValue(index));

/** What call number `index` sends. */
export function valueAt(index: number): unknown {
  return VALUES[index % VALUES.length];
}

function checkEchoes(answers: unknown[]): void {
  for (const [index, answer] of answers.entries()) checkPayload(valueAt(index), answer);
}

/** Makes `count` more calls, each after the answer to the last, and returns the time for all. */
async function inTurn(calls: Calls, count: number, answers: unknown[]): Promise<number> {
  const from = performance.now();
  for (let i = 0; i < count; i++) answers.push(await calls.echo(valueAt(answers.length)));
  return performance.now() - from;
}

/** Makes `count` more calls without waiting between them, and returns the time until the last answer. */
async function atOnce(calls: Calls, count: number, answers: unknown[]): Promise<number> {
  const from = performance.now();
  const pending: Promise<unknown>[] = [];
  for (let i = 0; i < count; i++) pending.push(calls.echo(valueAt(answers.length + i)));
  const all = await Promise.all(pending);
  const took = performance.now() - from;
  answers.push(...all);
  return took;
}

/** A load with one sample for each frame. */
function eachFrame(send: typeof inTurn, count: number): Load {
  return async (calls, host) => {
    const times: number[] = [];
    const answers: unknown[] = [];
    const before = await host.cpuTime();
    for (let frame = 0; frame < FRAMES; frame++) {
      await host.nextFrame();
      times.push(await send(calls, count, answers));
    }
    // A thread that goes on spinning after the last answer is charged for it, as in every other frame.
    await host.nextFrame();
    const after = await host.cpuTime();
    checkEchoes(answers);
    return { times, cpu: before === undefined || after === undefined ? undefined : (after - before) / FRAMES };
  };
}

async function echoBatch(calls: Calls): Promise<number> {
  const answers: unknown[] = [];
  const took = await inTurn(calls, BATCH, answers);
  checkEchoes(answers);
  return took;
}

async function addBatch(calls: Calls): Promise<number> {
  const from = performance.now();
  const pending: Promise<number>[] = [];
  for (let i = 0; i < BATCH; i++) pending.push(calls.add(i, 1));
  const sums = await Promise.all(pending);
  const took = performance.now() - from;
  for (let i = 0; i < BATCH; i++) checkPayload(i + 1, sums[i]);
  return took;
}

/**
 * A load that repeats a batch for `ms`. Each sample is a batch's time for one call. Only the second half counts:
 * in the first, the engine is still compiling, and the loop is not yet hot.
 */
function repeated(batch: (calls: Calls) => Promise<number>, ms: number): Load {
  return async (calls) => {
    const times: number[] = [];
    const from = performance.now();
    let elapsed = 0;
    while (elapsed < ms) {
      const took = await batch(calls);
      elapsed = performance.now() - from;
      if (elapsed >= ms / 2) times.push(took / BATCH);
    }
    return { times };
  };
}

/** Each sample is one call's time, less the time that its handler ran. */
const handler: Load = async (calls) => {
  const times: number[] = [];
  const answers: unknown[] = [];
  for (let i = 0; i < HANDLER_CALLS; i++) {
    const from = performance.now();
    answers.push(await calls.work(valueAt(i)));
    times.push(performance.now() - from);
  }
  checkEchoes(answers);
  const ownTimes = await calls.workTimes();
  return { times: times.map((time, index) => time - ownTimes[index]) };
};

/** Every load, in the order in which a trial sends them. */
export const LOADS: Readonly<Record<LoadName, Load>> = {
  first: async (calls) => ({ times: [await echoBatch(calls)] }),
  frame: eachFrame(inTurn, 1),
  chain: eachFrame(inTurn, CHAIN),
  burst: eachFrame(atOnce, BURST),
  handler,
  loop: repeated(echoBatch, LOOP_MS),
  "in-flight": repeated(addBatch, IN_FLIGHT_MS),
};

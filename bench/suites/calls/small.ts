// The cost of a call that carries next to nothing.
import type { Method, Trial, Workload } from "../../../src/lab/measure/index.ts";
import { Random } from "../../../src/lab/statistics/index.ts";
import {
  birpcMethod,
  comlinkMethod,
  postMessageMethod,
  ringMethod,
  strettoMessageMethod,
  strettoMethod,
} from "../../methods/index.ts";
import { type Case, expectResult, isV8, list, type Suite } from "../cases.ts";
import { race } from "./race.ts";

const SHARED = [strettoMethod, postMessageMethod, comlinkMethod, birpcMethod, ringMethod];
const MESSAGES = [strettoMessageMethod, postMessageMethod, comlinkMethod, birpcMethod];
const IN_FLIGHT = 1000;

/** Long enough for every spinning thread to have gone to sleep. */
const PAUSE_MS = 5;

/** The least speed-up over comlink. */
type OverComlink = [onV8: number, elsewhere: number];

function pairs(seed: number): () => number[] {
  const random = new Random(seed);
  return () => [random.below(1e6), random.below(1e6)];
}

const checkSum = (pair: number[], sum: unknown): void => expectResult(sum, pair[0] + pair[1]);

/** Each call is awaited before the next, with `pause` milliseconds of rest between them. */
function oneByOne(methods: Method[], timeBox: number, [onV8, elsewhere]: OverComlink, pause?: number): Case {
  return {
    name: pause ? `after a pause of ${pause} ms` : "one by one",
    measure(context) {
      const workload = { next: pairs(context.entry.seed), check: checkSum, checkEveryRun: true, pause };
      const targets = { comlink: isV8(context) ? onV8 : elsewhere };
      return race(context, { methods, operation: "add", workload }, timeBox, targets);
    },
  };
}

/** The calls are made at once, then awaited together. Times are for one call. */
function inFlight(methods: Method[], timeBox: number, [onV8, elsewhere]: OverComlink): Case {
  return {
    name: "1,000 in flight",
    measure(context) {
      const pair = pairs(context.entry.seed);
      const workload: Workload<number[][]> = {
        next: () => list(IN_FLIGHT, pair),
        check(all, sums) {
          for (let i = 0; i < IN_FLIGHT; i++) checkSum(all[i], (sums as unknown[])[i]);
        },
        operations: IN_FLIGHT,
      };
      const run: Trial<number[][]>["run"] = (call) => (all) => Promise.all(all.map((each) => call(each)));
      const targets = { comlink: isV8(context) ? onV8 : elsewhere };
      return race(context, { methods, operation: "add", workload, run }, timeBox, targets);
    },
  };
}

/** Calls through shared memory. */
export const calls: Suite = {
  name: "calls",
  about: "add(a, b) at default options",
  cases: [oneByOne(SHARED, 2000, [20, 10]), inFlight(SHARED, 2000, [30, 8]), oneByOne(SHARED, 3000, [1, 1], PAUSE_MS)],
};

/** Calls where spinning cannot pay. */
export const pinned: Suite = {
  name: "pinned",
  about: "add(a, b) with the whole engine on one core",
  cases: [oneByOne(SHARED, 2000, [1, 1])],
};

/** Calls without shared memory. */
export const message: Suite = {
  name: "message",
  about: "add(a, b) on the message transport",
  cases: [oneByOne(MESSAGES, 1500, [1, 1]), inFlight(MESSAGES, 1500, [3, 3])],
};

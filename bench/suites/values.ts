import { checkPayload } from "../../src/lab/payloads/index.ts";
import { Random } from "../../src/lab/statistics/index.ts";
import { postMessageMethod, strettoMethod } from "../methods/index.ts";
import { single } from "../pools/figures.ts";
import type { Case, Suite, Timing } from "../suite.ts";
import { race } from "../timings.ts";
import { VALUES } from "../values/generators.ts";

const methods = [strettoMethod, postMessageMethod];
const LEAST_SPEED_UP = 0.9;

/** For each value that has been measured: Stretto's line, and postMessage's. */
const measured: Timing[][] = [];

const cases = Object.entries(VALUES).map(
  ([name, make]): Case => ({
    name,
    async run(context) {
      const random = new Random(context.seed);
      const workload = { next: () => make(random), check: checkPayload };
      const findings = await race(context, { methods, operation: "echo", workload }, 900, {
        postMessage: LEAST_SPEED_UP,
      });
      measured.push(findings.timings as Timing[]);
      return findings;
    },
  }),
);

const geometricMean = (numbers: number[]): number =>
  Math.exp(numbers.reduce((sum, n) => sum + Math.log(n), 0) / numbers.length);

const mean: Case = {
  name: "their geometric mean",
  async run({ engine }) {
    if (measured.length < cases.length) return { skipped: "it needs every value" };
    const ours = geometricMean(measured.map(([stretto]) => stretto.time.value));
    const speedUp = geometricMean(measured.map(([, rival]) => rival.speedUp?.value as number));
    const target = engine === "node" || engine === "chromium" ? 1.5 : 1.1;
    return {
      timings: [
        single("Stretto", ours, cases.length),
        single("postMessage", ours * speedUp, cases.length, ours, target),
      ],
    };
  },
};

/** The data that apps really send. */
export const values: Suite = {
  name: "values",
  about: "values that apps send, there and back",
  cases: [...cases, mean],
};

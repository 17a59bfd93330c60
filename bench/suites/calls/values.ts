import { checkPayload } from "../../../src/lab/payloads/index.ts";
import { geometricMean, Random } from "../../../src/lab/statistics/index.ts";
import { postMessageMethod, strettoMethod } from "../../methods/index.ts";
import { type Case, isV8, type Suite, skip, type Timed, timed } from "../cases.ts";
import { VALUES } from "./generators.ts";
import { race } from "./race.ts";

const methods = [strettoMethod, postMessageMethod];
const LEAST_SPEED_UP = 0.9;

/** For each value that has been measured: Stretto's line, and postMessage's. */
const measured: Timed[][] = [];

const cases = Object.entries(VALUES).map(
  ([name, make]): Case => ({
    name,
    async measure(context) {
      const random = new Random(context.entry.seed);
      const workload = { next: () => make(random), check: checkPayload };
      const findings = await race(context, { methods, operation: "echo", workload }, 900, {
        postMessage: LEAST_SPEED_UP,
      });
      measured.push(findings.timings);
      return findings;
    },
  }),
);

const mean: Case = {
  name: "their geometric mean",
  async measure(context) {
    if (measured.length < cases.length) return skip("it needs every value");
    const ours = geometricMean(measured.map(([stretto]) => stretto.time.value));
    const speedUp = geometricMean(measured.map(([, rival]) => rival.speedUp?.value as number));
    const target = isV8(context) ? 1.5 : 1.1;
    return { timings: [timed("Stretto", [ours]), timed("postMessage", [ours * speedUp], [ours], target)] };
  },
};

/** The data that apps really send. */
export const values: Suite = {
  name: "values",
  about: "values that apps send, there and back",
  cases: [...cases, mean],
};

import type { Measurement } from "../../../src/lab/measure/index.ts";
import { budget, type Findings, type Suite, toFindings } from "../cases.ts";
import { withLinkWorker } from "./link.ts";
import { measureViews } from "./views.ts";

/** Puts the largest view first, so that its speed is given against the small call and against the small view. */
function largestFirst(measured: Measurement): Findings {
  return toFindings({ ...measured, variants: [...measured.variants].reverse() });
}

/** Views on shared memory as arguments. */
export const regions: Suite = {
  name: "regions",
  about: "a view on a SharedArrayBuffer that the peer has seen, against a call with one number",
  cases: [
    {
      name: "awaited",
      measure: (context) =>
        withLinkWorker(async ({ call }) => largestFirst(await measureViews(call, call.last, budget(context, 2000)))),
    },
    {
      name: "blocking",
      measure: (context) =>
        withLinkWorker(async ({ call }) => largestFirst(await call.blockOnViews(budget(context, 2000)))),
    },
  ],
};

// The lab's kernels are compiled by the project's own build, with the esbuild plugin.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createScheduler } from "stretto/scheduler";
import { assetUrl } from "../../dist/lab/run/assets.js";
import {
  GENERATORS,
  JOB,
  loadWays,
  measureWays,
  ORDINARY,
  PLAIN,
  wholeRuns,
} from "../../dist/lab/suites/preemption/slowdown.js";

const KERNELS = assetUrl("preemption.kernels.js");
const fibonacci = (n) => ({ name: `fibonacci ${n}`, entry: "fibonacci", args: [n] });

test("the built kernels are preempted, and every way gives the plain code's result", async () => {
  /** The result of one way, and the slices in which the scheduler ran it. */
  async function runBy(way) {
    const scheduler = createScheduler();
    const result = await (await loadWays(KERNELS, scheduler))[way](fibonacci(31));
    return { result, slices: scheduler.trace().traceEvents.filter(({ ph }) => ph === "X").length };
  }
  for (const way of [PLAIN, ORDINARY]) assert.deepEqual(await runBy(way), { result: 1_346_269, slices: 0 }, way);
  for (const way of [JOB, GENERATORS]) {
    const { result, slices } = await runBy(way);
    assert.equal(result, 1_346_269, way);
    assert.ok(slices > 1, `${way} ran in ${slices} slice`);
  }
});

test("the mean over the works is geometric", async () => {
  const works = [fibonacci(29), fibonacci(31)];
  const { blocks } = await measureWays(KERNELS, works, [PLAIN], { warmUp: 0, timeBox: 0, minRounds: 1 });
  const [[short], [long]] = works.map(({ name }) => blocks(name, PLAIN));
  assert.ok(Math.abs(blocks("mean", PLAIN)[0] - Math.sqrt(short * long)) < 1e-9);
});

test("a wrong result fails the measurement", async () => {
  await assert.rejects(wholeRuns("wrong", () => [1, 2], [1, 3]).runBlock(), /result is wrong/);
});

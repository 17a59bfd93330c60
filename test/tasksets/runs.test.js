import assert from "node:assert/strict";
import { test } from "node:test";
import { expectedResult, work } from "../../dist/lab/measure/work.js";
import { countMisses, planReleases } from "../../dist/lab/suites/tasksets/releases.js";
import { runReleases, SYSTEMS } from "../../dist/lab/suites/tasksets/run.js";
import { combine, runsTable } from "../../dist/lab/suites/tasksets/summary.js";

const TASKS = [
  { wcet: 4, period: 25 },
  { wcet: 1, period: 10 },
];

test("the check of work agrees with the work, and notices a missing unit", () => {
  for (const units of [0, 1, 2, 37, 1000]) assert.equal(expectedResult(5, units), work(5, units));
  assert.notEqual(expectedResult(5, 1000), work(5, 999));
});

test("releases are planned in order, with rate-monotonic priorities", () => {
  assert.deepEqual(planReleases(TASKS, 30, 0.5).map(Object.values), [
    [0, 25, 0, 8],
    [0, 10, 1, 2],
    [10, 20, 1, 2],
    [20, 30, 1, 2],
    [25, 50, 0, 8],
  ]);
  assert.throws(() => planReleases(TASKS, 1e7, 1), /the limit is 100000/);
});

test("an unfinished job is a miss only if it was due within the run", () => {
  const releases = planReleases(TASKS, 30, 1);
  assert.equal(countMisses(releases, [25, 10, 20, 30, Infinity], 30), 0);
  assert.equal(countMisses(releases, [Infinity, 10.1, 20, 30, Infinity], 30), 2);
});

for (const system of SYSTEMS) {
  test(`${system} does the planned work, and counts a job that cannot be on time`, async () => {
    const job = { at: 0, priority: 0, units: 50 };
    const releases = [0, 1e6].map((deadline) => ({ ...job, deadline }));
    const { units, missed } = await runReleases(system, releases, 400);
    assert.deepEqual({ units, missed }, { units: 100, missed: 1 });
  });

  test(`${system} stops when it is aborted`, async () => {
    const releases = planReleases(TASKS, 60_000, 1);
    await assert.rejects(runReleases(system, releases, 60_000, { signal: AbortSignal.abort("stop") }), /stop/);
  });
}

test("the scheduler's unfinished jobs end with the run, as misses", async () => {
  const { missed } = await runReleases("EDF", [{ at: 0, deadline: 20, priority: 0, units: 1e9 }], 50);
  assert.equal(missed, 1);
});

test("stored sets combine into the figures and the targets", () => {
  const stored = (planned, reached, misses) => {
    const common = { planned, reached, released: 1000, jobTime: 100 };
    const runs = SYSTEMS.map((system, i) => ({ ...common, system, missed: misses[i], schedulerTime: [0, 1, 3][i] }));
    return { tables: [runsTable(runs)] };
  };
  const { figures, tables } = combine([
    stored(1, 1, [900, 100, 500]),
    stored(0.3, 0.3, [100, 0, 0]),
    stored(0.3, 0.95, [300, 3, 4]),
    { tables: [] },
  ]);
  assert.deepEqual(
    figures.map(({ series }) => series.map(({ name }) => name)),
    [
      ["FP", "EDF", "Plain JavaScript"],
      ["FP", "EDF"],
    ],
  );
  assert.deepEqual(figures[0].series[2].points, [
    { x: "0.3", y: 20 },
    { x: "1.0", y: 90 },
  ]);
  assert.deepEqual(figures[1].series[1].points[0], { x: "0.3", y: 3 });
  assert.deepEqual(tables[0].rows[1], ["planned", 2, "FP", 2000, 3, "0.15%", "met", "1%", "met"]);
  assert.deepEqual(tables[0].rows[2], ["planned", 2, "EDF", 2000, 4, "0.2%", "MISSED", "3%", "MISSED"]);
  assert.deepEqual(tables[0].rows[5], ["reached", 1, "EDF", 1000, 0, "0%", "met", "3%", "MISSED"]);
  assert.deepEqual(combine([]), {});
});

// Scheduling theory as the oracle: periodic task sets, all released at once, with deadlines equal to periods.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { generateTaskSet, utilisationOf } from "../../dist/lab/suites/tasksets/generate.js";
import { setUp } from "./fake-host.js";

const PAPER = new URL("../../../shared/data/rtjs-tasksets/tasksets.json", import.meta.url);

/** Rate-monotonic order: most urgent first. */
const byPeriod = (tasks) => tasks.toSorted((a, b) => a.period - b.period);

/**
 * Releases jobs for `horizon` ms. Jobs yield at each multiple of `grain` ms, which at 1 is wherever a release can fall.
 * Gives each task's worst response time, and the misses as the scheduler counted them.
 */
function simulate(policy, tasks, horizon, { grain = 1, ...hostOptions } = {}) {
  const { host, scheduler } = setUp({ policy }, hostOptions);
  const worst = tasks.map(() => 0);
  function* job(index, releasedAt) {
    let left = tasks[index].wcet;
    for (let step = grain - (host.time % grain); step < left; step = grain - (host.time % grain)) {
      host.time = Math.round((host.time + step) / grain) * grain;
      left -= step;
      yield;
    }
    host.spend(left);
    worst[index] = Math.max(worst[index], host.time - releasedAt);
  }
  tasks.forEach(({ period }, index) => {
    const release = (at) => {
      scheduler.run(job, [index, at], { deadlineAt: at + period, priority: -index });
      if (at + period >= horizon) alarm.cancel();
    };
    const alarm = scheduler.every(period, release);
    release(0);
  });
  while (host.step());
  const { missedDeadlines, pending, failed } = scheduler.stats();
  assert.equal(pending + failed, 0);
  assert.equal(
    missedDeadlines > 0,
    tasks.some(({ period }, index) => worst[index] > period),
  );
  return { worst, missedDeadlines };
}

/** Response-time analysis: the worst response of a task, or Infinity if that is past its deadline. */
function analyse(tasks, index) {
  const { wcet, period } = tasks[index];
  for (let response = wcet; response <= period; ) {
    const next = tasks.slice(0, index).reduce((sum, task) => sum + Math.ceil(response / task.period) * task.wcet, wcet);
    if (next === response) return response;
    response = next;
  }
  return Infinity;
}

function checkEdf(sets, hostOptions) {
  for (const tasks of sets) {
    assert.equal(simulate("edf", tasks, 5000, hostOptions).missedDeadlines, 0, JSON.stringify(tasks));
  }
}

/** Returns how many tasks were found to miss, by both the analysis and the run. */
function checkFp(sets) {
  let late = 0;
  for (const tasks of sets) {
    // The first job of each task is its worst.
    const { worst } = simulate("fp", tasks, tasks.at(-1).period);
    tasks.forEach(({ wcet, period }, index) => {
      if (wcet === 0) return;
      const predicted = analyse(tasks, index);
      const agrees = predicted === Infinity ? worst[index] > period : Math.abs(worst[index] - predicted) < 1e-6;
      assert.ok(agrees, `Task ${index} took ${worst[index]}, not ${predicted}, in ${JSON.stringify(tasks)}`);
      if (predicted === Infinity) late++;
    });
  }
  return late;
}

const generate = (utilisations, each) =>
  utilisations.flatMap((utilisation, i) =>
    Array.from({ length: each }, (_, j) => byPeriod(generateTaskSet(utilisation, 1 + i * each + j))),
  );
const TENTHS = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9];

test("EDF misses nothing in generated sets up to utilisation 0.9", () => checkEdf(generate(TENTHS, 5)));

test("nor does it when turns take time, timers are late and budgets have to tune themselves", () => {
  checkEdf(generate(TENTHS, 2), { grain: 1 / 32, turnCost: 1 / 16, lateness: 1 });
});

test("FIFO does miss in those sets", () => {
  assert.ok(generate([0.5], 5).every((tasks) => simulate("fifo", tasks, 5000).missedDeadlines > 0));
});

test("fixed priority agrees with response-time analysis in generated sets, late tasks included", () => {
  assert.ok(checkFp(generate([...TENTHS, 0.99], 10)) > 0);
});

const skip = !existsSync(PAPER) && "../shared/data/rtjs-tasksets is not present";
const paperSets = () => JSON.parse(readFileSync(PAPER, "utf8")).map(({ tasks }) => byPeriod(tasks));

test("EDF misses nothing in any of the paper's sets up to utilisation 1", { skip }, (t) => {
  const sets = paperSets().filter((tasks) => utilisationOf(tasks) <= 1);
  assert.ok(sets.length > 0);
  checkEdf(sets);
  t.diagnostic(`${sets.length} sets`);
});

test("fixed priority agrees with response-time analysis in all the paper's sets", { skip }, (t) => {
  const sets = paperSets();
  const late = checkFp(sets);
  assert.ok(late > 0);
  t.diagnostic(`${sets.length} sets, ${late} late tasks`);
});

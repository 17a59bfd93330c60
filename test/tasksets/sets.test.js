import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { generateTaskSet, utilisationOf } from "../../dist/lab/suites/tasksets/generate.js";
import { setOfSeed, tasksets } from "../../dist/lab/suites/tasksets/index.js";
import { parseTaskSets } from "../../dist/lab/suites/tasksets/read.js";

test("a generated set has 15 tasks that add up to its utilisation, and follows from its seed", () => {
  for (let seed = 1; seed <= 200; seed++) {
    const tasks = generateTaskSet(seed / 200, seed);
    assert.equal(tasks.length, 15);
    assert.ok(Math.abs(utilisationOf(tasks) - seed / 200) < 1e-12);
    assert.ok(tasks.every(({ wcet, period }) => period >= 15 && period <= 5000 && wcet >= 0 && wcet <= period));
  }
  assert.deepEqual(generateTaskSet(0.5, 7), generateTaskSet(0.5, 7));
  assert.notDeepEqual(generateTaskSet(0.5, 7), generateTaskSet(0.5, 8));
  for (const bad of [0, 1.1, Number.NaN]) assert.throws(() => generateTaskSet(bad, 1), /utilisation must be/);
});

test("periods are log-uniform, and utilisations uniform over all splits", () => {
  const tasks = Array.from({ length: 1000 }, (_, seed) => generateTaskSet(1, seed)).flat();
  const near = (holds, share) => assert.ok(Math.abs(tasks.filter(holds).length / tasks.length - share) < 0.015);
  for (const share of [0.25, 0.5, 0.75]) near(({ period }) => period < 15 * (5000 / 15) ** share, share);
  for (const least of [0.02, 0.1, 0.2]) near(({ wcet, period }) => wcet / period > least, (1 - least) ** 14);
});

test("the suite has three sets at each tenth of utilisation", () => {
  const tenths = tasksets.entries().map(({ seed }) => Math.round(utilisationOf(setOfSeed(seed)) * 10));
  const oneOfEach = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10];
  assert.deepEqual(tenths, [...oneOfEach, ...oneOfEach, ...oneOfEach]);
});

test("a file is read as one set or a list, in UTF-8 or UTF-16", () => {
  const set = '{"tasks": [{"WCET": 2.5, "period": 50, "utilization": 0.05}]}';
  for (const source of [set, `[${set}]`, Buffer.from(`\ufeff${set}`), Buffer.from(`\ufeff${set}`, "utf16le")]) {
    assert.deepEqual(parseTaskSets(source), [[{ wcet: 2.5, period: 50 }]]);
  }
});

test("a bad file is refused with the place and the cause", () => {
  const good = { wcet: 9, period: 10 };
  const second = (...tasks) => JSON.stringify([{ tasks: [good] }, { tasks }]);
  for (const [source, message] of [
    ["[{", /cannot be read/],
    ["[]", /from 1 to 10000 task sets/],
    ["[null]", /Set 1 needs a list "tasks"/],
    [second(), /Set 2 must have from 1 to 100 tasks/],
    [second(good, { wcet: 1 }), /Set 2, task 2 has no "period"/],
    [second({ wcet: 1, period: 0 }), /Set 2, task 1: "period" must be a number from 1/],
    [second({ wcet: "1,5", period: 9 }), /"wcet" must be a number .* not "1,5"/],
    [second({ wcet: 10, period: 9 }), /longer than "period"/],
    [second({ ...good, deadline: 5 }), /"deadline" must equal "period"/],
    [second(good, good, good), /Set 2 has utilisation 2.70/],
  ]) {
    assert.throws(() => parseTaskSets(source), { name: "TaskSetError", message });
  }
});

const PAPERS = new URL("../../../shared/data/rtjs-tasksets/tasksets.json", import.meta.url);

test("the paper's own sets are read", { skip: !existsSync(PAPERS) && "../shared/data is absent" }, () => {
  const bytes = readFileSync(PAPERS);
  const stated = JSON.parse(bytes).map(({ properties }) => properties.utilization);
  const sets = parseTaskSets(bytes);
  assert.equal(sets.length, stated.length);
  for (const [index, tasks] of sets.entries()) assert.ok(Math.abs(utilisationOf(tasks) - stated[index]) < 1e-6);
});

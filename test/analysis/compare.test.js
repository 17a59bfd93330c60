import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { compareResults } from "../../dist/lab/analysis/compare.js";
import { Random } from "../../dist/lab/statistics/index.js";
import { command, finished, folderOf } from "./fixtures.js";

const INPUT = { payload: "number", methods: ["postMessage"] };
/** A folder with one run for each of `times`. */
const taking = (times, options) =>
  folderOf([times].flat().map((time) => finished(INPUT, { postMessage: time }, options)));

for (const [before, after, options, code, says] of [
  [1, 1, [], 0, /No clear difference \(1\).*No regression in 1 comparison\.$/s],
  [1, 1.3, [], 1, /Regression \(1\)\n {2}1\.30× \([\d.]+-[\d.]+\)/],
  [1.3, 1, [], 0, /Improvement \(1\)/],
  [1, 1.1, [], 0, /Worse, within noise/],
  [10, 11, ["--tolerance", "1.05"], 1, /1 regression in 1 comparison/],
  [1, 1.8, ["--tolerance", "2"], 0, /Worse, within noise/],
  [0.02, 0.08, [], 0, /1 could hide a regression: too few runs to tell. Run "stretto bench" 3 to 5 times/],
  [0.02, 0.026, ["--wake-up", "0"], 1, /Regression/],
  [0.02, 0.4, [], 1, /Regression/],
  [[0.02, 0.02, 0.02], [0.026, 0.026, 0.026], [], 1, /Regression/],
  [[0.02, 0.02, 0.02], [0.026, 0.026, 0.026], ["--wake-up", "0.01"], 0, /Worse, within noise/],
  [[1, 2, 1], [2, 1, 2], [], 0, /too noisy to tell. Close other programs/],
]) {
  test(`from ${before} ms to ${after} ms ${options.join(" ")} exits with ${code}`, async (t) => {
    const outcome = await command(t, "compare", taking(before), taking(after, { device: "other" }), ...options);
    assert.match(outcome.out, says);
    assert.equal(outcome.code, code);
  });
}

test("a run in a hidden tab is left out", async (t) => {
  const runs = [finished(INPUT, { postMessage: 1 }), finished(INPUT, { postMessage: 9 }, { hidden: true })];
  assert.match((await command(t, "compare", taking(1), folderOf(runs))).out, /No clear difference \(1\)/);
});

test("a quick run against a full one is pointed out, and an undecided slowdown is no all-clear", async (t) => {
  const { out, err } = await command(t, "compare", taking(0.02), taking(0.08, { quick: true }));
  assert.match(err, /Only one folder has runs with --quick/);
  assert.match(out, /No regression in 1 comparison, with 1 undecided/);
  assert.equal((await command(t, "compare", taking(1), taking(1))).err, "");
});

test("an entry that now fails is a regression", async (t) => {
  const failed = folderOf([finished(INPUT, {}, { status: "timed out", reason: "No answer." })]);
  const { code, out } = await command(t, "compare", taking(1), failed);
  assert.match(out, /Now failing \(1\)\n.*timed out: No answer/);
  assert.equal(code, 1);
});

test("a suite's figure counts in the direction that it calls better", async (t) => {
  const rate = (y) => {
    const series = [{ name: "ours", points: [{ x: "calls", y, interval: [y * 0.9, y * 1.1] }] }];
    const figure = { title: "Rate", mark: "bars", x: { label: "" }, y: { label: "Calls" }, better: "higher", series };
    return folderOf([finished({ test: "stringify" }, {}, { figures: [figure] })]);
  };
  assert.equal((await command(t, "compare", rate(1000), rate(100))).code, 1);
  assert.equal((await command(t, "compare", rate(100), rate(1000))).code, 0);
});

test("folders with nothing in common, and bad options, are bad input", async (t) => {
  const other = folderOf([finished({ payload: "record" }, { postMessage: 1 })]);
  for (const [args, cause] of [
    [[other], /No result .* is in both/],
    [[other, "--tolerance", "x"], /--tolerance must be/],
  ]) {
    const { code, err } = await command(t, "compare", taking(1), ...args);
    assert.equal(code, 2);
    assert.match(err, cause);
  }
});

/** The results of runs that are given as `{ name: blocks }`. */
function resultsOf(runs, gaps = []) {
  const common = { test: "t", key: "k", payload: {}, workers: 1, runs: 9, percentiles: { count: 99 } };
  const series = runs.flatMap(Object.entries).map(([name, blocks]) => ({ ...common, name, blocks }));
  return { series, gaps, exhibits: [], places: new Map([["here", []]]) };
}

/** The verdicts, by name. */
function verdicts(before, after) {
  const { differences } = compareResults(resultsOf(before), resultsOf(after));
  return new Map(differences.map(({ what, verdict }) => [/by (.*?);/.exec(what)[1], verdict]));
}

const fails = (before, after) => [...verdicts(before, after).values()].includes("regression");
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const rateOf = (trials, happens) => times(trials, happens).filter(Boolean).length / trials;
const slowed = (run, names = Object.keys(run)) => ({
  ...run,
  ...Object.fromEntries(names.map((name) => [name, run[name].map((time) => time * 1.3)])),
});

test("a method that now fails is a regression, beside one that failed already", () => {
  const gap = (what) => ({ key: "k", what, status: "failed" });
  const { broken } = compareResults(resultsOf([{ b: [1] }], [gap("a")]), resultsOf([], [gap("a"), gap("b")]));
  assert.deepEqual(broken, [gap("b")]);
});

test("a run that other work slowed in all blocks but one is no regression", () => {
  const failsWith = (quickest) => fails([{ m: Array(12).fill(1) }], [{ m: [quickest, ...Array(11).fill(10)] }]);
  assert.deepEqual([failsWith(1.2), failsWith(9)], [false, true]);
});

/**
 * A run of `count` measurements from 20 µs to 20 ms. Runs and blocks scatter by the given shares, one block in twenty
 * takes three times as long, and `slowWaking` is the chance that a whole measurement takes 60 µs longer.
 */
function simulate(random, count, { ofRuns, ofBlocks, slowWaking }) {
  const normal = () => Math.sqrt(-2 * Math.log(1 - random.float())) * Math.cos(2 * Math.PI * random.float());
  const measurements = times(count, (index) => {
    const work = 0.02 * 1000 ** (index / count) + (random.float() < slowWaking ? 0.06 : 0);
    const time = work * Math.exp(ofRuns * normal());
    return [index, times(24, () => time * Math.exp(ofBlocks * normal()) * (random.below(20) ? 1 : 3))];
  });
  return Object.fromEntries(measurements);
}

const QUIET = { ofRuns: 0.02, ofBlocks: 0.05, slowWaking: 0 };
const TWO_MODES = { ...QUIET, slowWaking: 0.3 };
const NOISY = { ofRuns: 0.2, ofBlocks: 0.2, slowWaking: 0.3 };

// One of 12 measurements, the one of this index, is made 1.3 times as slow: 0 takes 20 µs, and 8 takes 2 ms.
for (const [name, machine, runs, index, leastPower, mostFalseAlarms] of [
  ["a quiet machine", QUIET, 1, 8, 0.75, 0.01],
  ["a quiet machine", QUIET, 3, 0, 0.97, 0.01],
  ["a machine with two modes of waking", TWO_MODES, 1, 8, 0.5, 0.02],
  ["a machine with two modes of waking", TWO_MODES, 5, 8, 0.97, 0.02],
  ["a noisy machine", NOISY, 3, 8, 0, 0.05],
]) {
  test(`on ${name}, with ${runs} a side, 1.3 times is caught or called undecided, and the same code passes`, (t) => {
    const random = new Random(1);
    const side = () => times(runs, () => simulate(random, 12, machine));
    const falseAlarms = rateOf(100, () => fails(side(), side()));
    const slower = () => side().map((run) => slowed(run, [index]));
    const found = times(100, () => verdicts(side(), slower()).get(String(index)));
    const power = rateOf(100, (trial) => found[trial] === "regression");
    const unnoticed = rateOf(100, (trial) => !/^(regression|too )/.test(found[trial]));
    t.diagnostic(`caught ${power}, unnoticed ${unnoticed}, false alarms ${falseAlarms}`);
    assert.ok(power >= leastPower && unnoticed <= 0.05 && falseAlarms <= mostFalseAlarms);
  });
}

test("among 804 measurements that flip between modes, only a planted slowdown is a regression", () => {
  const random = new Random(3);
  const side = () => times(5, () => simulate(random, 804, TWO_MODES));
  const found = verdicts(
    side(),
    side().map((run) => slowed(run, [700])),
  );
  assert.deepEqual(
    [...found].filter(([, verdict]) => verdict === "regression"),
    [["700", "regression"]],
  );
});

// The blocks of ten real runs of one plan, in Node, on two cores that a dozen other processes were using.
const BUSY_RUNS = JSON.parse(readFileSync(new URL("busy-runs.json", import.meta.url), "utf8"));

for (const runs of [1, 3, 5]) {
  test(`real runs on a busy machine, ${runs} a side, pass; 1.3 times as slow, they get no all-clear`, (t) => {
    const random = new Random(1);
    const splits = times(100, () => random.shuffled(BUSY_RUNS)).map((all) => [all.slice(0, runs), all.slice(-runs)]);
    const falseAlarms = rateOf(100, (trial) => fails(...splits[trial]));
    const found = splits.flatMap(([a, b]) => [
      ...verdicts(
        a,
        b.map((run) => slowed(run)),
      ).values(),
    ]);
    const unnoticed = rateOf(found.length, (index) => !/^(regression|too )/.test(found[index]));
    t.diagnostic(`unnoticed ${unnoticed}, false alarms ${falseAlarms}`);
    assert.ok(falseAlarms <= 0.05 && unnoticed <= 0.05);
  });
}

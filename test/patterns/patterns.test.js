import assert from "node:assert/strict";
import { test } from "node:test";
import { suiteTables } from "../../dist/cli/start-table.js";
import { trialFolder } from "../../dist/lab/suites/patterns/launch.js";
import { PATTERNS } from "../../dist/lab/suites/patterns/patterns.js";
import { figureOf, measurePatterns } from "../../dist/lab/suites/patterns/rounds.js";
import { patternTables } from "../../dist/lab/suites/patterns/tables.js";
import { api } from "../../dist/lab/suites/patterns/trial/api.js";
import { LOADS } from "../../dist/lab/suites/patterns/trial/loads.js";
import { waysIn } from "../../dist/lab/suites/patterns/ways.js";

const folder = trialFolder();
const ways = waysIn(folder);
const pattern = (name) => PATTERNS.find((one) => one.name === name);
const measure = (options) => measurePatterns({ patterns: [pattern("first")], folder, rounds: 1, seed: 1, ...options });
const script = (text) => `data:text/javascript,${encodeURIComponent(text)}`;

/** The worker's functions on this thread, with each answer passed through `change`. */
function localCalls(change = (answer) => answer) {
  const changed =
    (name) =>
    async (...args) =>
      change(structuredClone(api[name](...args)));
  return { add: changed("add"), echo: changed("echo"), work: changed("work"), workTimes: async () => api.workTimes() };
}

test("every way runs in a process of its own, on the transport that it names", async () => {
  const fractions = [];
  const [result] = await measure({ ways, rounds: 2, onProgress: (fraction) => fractions.push(fraction * 8) });
  assert.deepEqual(
    result.ways.map(({ name, transport, rounds }) => [name, transport, rounds.length]),
    [
      ["postMessage", undefined, 2],
      ["Stretto", "shared", 2],
      ["Stretto (message)", "message", 2],
      ["comlink", undefined, 2],
    ],
  );
  assert.deepEqual(fractions, [1, 2, 3, 4, 5, 6, 7, 8]);
});

test("one trial gives every pattern a figure", async () => {
  const results = await measure({ patterns: PATTERNS, ways: [ways[1]] });
  assert.equal(results.length, PATTERNS.length);
  for (const { pattern, ways } of results) assert.ok(ways[0].rounds[0] > 0, pattern.name);
});

test("the patterns stand in the order in which a trial sends their loads", () => {
  assert.deepEqual([...new Set(PATTERNS.map(({ load }) => load))], Object.keys(LOADS));
});

test("the loads that go by frames make the calls that their titles say", async () => {
  for (const [name, perFrame, atOnce] of [
    ["frame", 1, 1],
    ["chain", 20, 1],
    ["burst", 100, 100],
  ]) {
    const frames = [];
    const kinds = [];
    let pending = 0;
    let mostPending = 0;
    const echo = async (value) => {
      frames[frames.length - 1]++;
      kinds.push(value.constructor.name);
      mostPending = Math.max(mostPending, ++pending);
      await undefined;
      pending--;
      return value;
    };
    const readings = [100, 160];
    const host = { nextFrame: async () => frames.push(0), cpuTime: async () => readings.shift() };
    const { times, cpu } = await LOADS[name]({ echo }, host);
    assert.deepEqual(frames, [...Array(30).fill(perFrame), 0]);
    assert.deepEqual(kinds.slice(0, 4), ["Object", "String", "Float32Array", "Object"]);
    assert.deepEqual([times.length, mostPending, cpu], [30, atOnce, 2]);
  }
});

test("every load catches one answer that belongs to an earlier call", async () => {
  const host = { nextFrame: async () => {}, cpuTime: async () => undefined };
  for (const [name, load] of Object.entries(LOADS)) {
    const answers = [];
    const calls = localCalls((answer) => (answers.push(answer) === 21 ? answers[17] : answer));
    await assert.rejects(load(calls, host), /came back changed/, name);
  }
});

test("a wrong answer, a broken worker and an abort each end the measurement with their reason", async () => {
  const main = script("export const open = () => ({ calls: { echo: async () => 1 } });");
  await assert.rejects(measure({ ways: [{ ...ways[0], name: "liar", main }] }), /liar failed.*came back changed/);
  const worker = script('throw new Error("no start");');
  await assert.rejects(measure({ ways: [{ ...ways[0], worker }] }), /postMessage failed.*no start/);
  await assert.rejects(measure({ ways, signal: AbortSignal.abort(new Error("stopped")) }), /stopped/);
});

test("a figure is the median of the samples, and their mean under a coarse clock", () => {
  const trial = { start: 7, loads: { chain: { times: [0, 0, 3], cpu: 5 } } };
  const figures = (step) => ["start", "chain", "cpu"].map((name) => figureOf(pattern(name), trial, step));
  assert.deepEqual(figures(0.005), [7, 0, 5]);
  assert.deepEqual(figures(1), [7, 1, 5]);
});

function resultsOn(transport) {
  const result = (name, plain, linked, comlink) => ({
    pattern: pattern(name),
    ways: [
      { name: "postMessage", rounds: plain },
      { name: "Stretto", transport, rounds: linked },
      { name: "comlink", rounds: comlink },
    ],
  });
  return [
    result("start", [40, 80, 20], [50, 100, 100], [80, 160, 40]),
    result("chain", [2, 2, 2], [1, 1, 1], [4, 4, 4]),
    result("in-flight", [4, 4, 4], [0.5, 0.5, 0.5], [20, 20, 20]),
  ];
}

test("the tables pair the rounds, name the losses, and judge the targets", () => {
  const tables = patternTables(resultsOn("shared"), true);
  const lines = suiteTables("Node", { status: "ok", tables, skipped: [] }).split("\n");
  assert.match(lines[2], /on the shared-memory transport$/);
  assert.deepEqual(lines.slice(3, 7), [
    "  Pattern                         Stretto       comlink       Stretto's target",
    "  new Worker to the first answer  0.80× slower  0.50× slower  0.75×: met",
    "  a chain of 20 calls a frame     2.00×         0.50× slower  3×: missed",
    "  an add call, 1,000 in flight    8.00×         0.20× slower  30× comlink: met, 40.0×",
  ]);
  assert.deepEqual(tables[1].rows[0].slice(1), ["40.0 ms", "100 ms", "80.0 ms"]);
});

test("without shared memory, or in another engine, the lower target holds", () => {
  for (const [{ rows }] of [patternTables(resultsOn("message"), true), patternTables(resultsOn("shared"), false)]) {
    assert.deepEqual(
      rows.map((row) => row.at(-1)),
      ["", "0.85×: met", "0.85×: met"],
    );
  }
});

// Methods at work in whole entries. One that fails is recorded with its cause, and the others keep their results.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { PLAN_METHODS } from "../../dist/lab/measure/methods/index.js";
import { readPlan } from "../../dist/lab/plan/index.js";
import { writeReport } from "../../dist/lab/report/index.js";
import { storedResults } from "../../dist/lab/results/store.js";
import { runEntry } from "../../dist/lab/run/index.js";
import { measureTrips } from "../../dist/lab/run/trips.js";
import { WAYS } from "../../dist/lab/suites/blocking/protocol.js";
import { FAULTY } from "../measure/faulty-methods.js";
import { config, idle, inChromium, visit } from "../page/driver.js";

const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

/** JSON reads this number as Infinity and writes that as null, so the methods that send JSON change it. */
const INFINITE = { test: "roundTrip", payloadJson: '{"a":1e999}', warmUp: 0, runs: 6 };
const GARBLED = "The payload came back changed.";
const CHANGED = `${GARBLED} It holds a number too large to be finite, which JSON writes as null.`;

const names = (list) => list.map(({ name }) => name);

test("stretto bench stores the other methods' results, says which failed, and exits with 1", async (t) => {
  const out = mkdtempSync(join(tmpdir(), "stretto-failures-"));
  t.after(() => rmSync(out, { recursive: true }));
  const plan = join(out, "plan.json");
  writeFileSync(plan, JSON.stringify({ ...INFINITE, methods: ["postMessage", "json", "atomics", "stretto"] }));
  const args = [MAIN, "bench", plan, "--out", out, "--device", "test"];
  const { status, stdout } = spawnSync(process.execPath, args, { encoding: "utf8" });
  assert.equal(status, 1);
  assert.ok(stdout.includes(`json failed. ${CHANGED} atomics failed. ${CHANGED}`), stdout);
  const [result] = storedResults(out, "test", "node");
  assert.deepEqual([result.status, names(result.methods)], ["ok", ["postMessage", "stretto"]]);
  assert.deepEqual(result.failed, [
    { name: "json", status: "failed", reason: CHANGED },
    { name: "atomics", status: "failed", reason: CHANGED },
  ]);
  assert.match(readFileSync(await writeReport(out), "utf8"), /2 failed<\/span>\s*The payload came back changed/);
});

test("an entry fails if all its methods do", async () => {
  const { result } = await runEntry(readPlan({ ...INFINITE, methods: ["json"] })[0]);
  assert.deepEqual([result.status, result.reason, result.failed], ["failed", `json: ${CHANGED}`, undefined]);
});

test("every kind of fault, at set-up or in mid-run, costs only its own method", async () => {
  const { cannotOpen, cannotServe, neverReady, garbles, crashes, hangs } = FAULTY;
  const faulty = {
    transfer: cannotOpen,
    json: cannotServe,
    atomics: neverReady,
    sharedSignal: garbles,
    workerToWorker: crashes,
    strettoMessage: hangs,
  };
  const [entry] = readPlan({ test: "roundTrip", payload: "record", warmUp: 0, runs: 8, repeats: 1, timeout: 2500 });
  const context = { entry, quick: false, signal: new AbortController().signal, progress() {} };
  const script = new URL("./faulty-worker.js", import.meta.url);
  const { methods, failed, csvTexts } = await measureTrips(context, { ...PLAN_METHODS, ...faulty }, script);
  assert.deepEqual(failed.map(Object.values), [
    ["transfer", "failed", "No way in."],
    ["json", "failed", "The cannotServe worker failed: No way out."],
    ["atomics", "timed out", "Starting its workers took more than 2.5 s."],
    ["sharedSignal", "failed", GARBLED],
    ["workerToWorker", "failed", "The crashes worker failed: Out of luck."],
    ["strettoMessage", "timed out", "Its answer took more than 2.5 s."],
  ]);
  assert.deepEqual(names(methods), ["postMessage", "stretto"]);
  for (const { blocks } of methods) assert.equal(blocks.length, 16);
  for (const text of csvTexts) assert.equal(text.trimEnd().split("\n").length, 1 + 16);
});

test(
  "on the page too, where one method changes the payload and another's worker never answers",
  inChromium,
  async (t) => {
    const { open, context, sidecars, stored } = await visit(t);
    await context.route("**/trip.worker.js", async (route) => {
      const response = await route.fetch();
      await route.fulfill({ response, body: `if (self.name === "transfer") close();\n${await response.text()}` });
    });
    await idle(
      await open(config({ ...INFINITE, methods: ["postMessage", "json", "transfer", "stretto"], timeout: 4000 })),
    );
    const [result] = sidecars();
    assert.deepEqual([result.status, names(result.methods)], ["ok", ["postMessage", "stretto"]]);
    assert.deepEqual(result.failed, [
      { name: "json", status: "failed", reason: CHANGED },
      { name: "transfer", status: "timed out", reason: "Starting its workers took more than 4 s." },
    ]);
    assert.equal(stored(".csv").length, 2);
  },
);

test("each way of the blocking suite gives checked rectangles, and frames are counted", inChromium, async (t) => {
  const { open, sidecars } = await visit(t);
  await idle(await open(config({ test: "blocking", timeBox: 1 })));
  const [{ status, reason, failed, skipped, tables }] = sidecars();
  assert.deepEqual([status, reason, failed, skipped], ["ok", undefined, undefined, []]);
  assert.deepEqual(
    tables.map(({ rows }) => rows.map(([name]) => name)),
    [
      ["Stretto", ...WAYS],
      ["serving calls", "at rest"],
    ],
  );
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { echoWorkload, measureMethods, postMessageMethod, transferTrial } from "../../dist/lab/measure/index.js";
import { PLAN_METHODS } from "../../dist/lab/measure/methods/index.js";
import { strettoMethod } from "../../dist/lab/measure/methods/rpc.js";
import { FAULTY } from "./faulty-methods.js";

const script = new URL("./worker.js", import.meta.url);
const methods = [strettoMethod, postMessageMethod];
const brief = { timeBox: 0, warmUp: 0, block: 1, gap: 0 };

test("both methods carry checked payloads to real workers", async () => {
  const spec = { kind: "nested-object", breadth: 3, depth: 2, randomKeys: true };
  for (const trial of [{ operation: "echo", workload: echoWorkload(spec, 1) }, transferTrial(1000, 1)]) {
    const result = await measureMethods({ script, methods, ...trial }, brief);
    assert.deepEqual(result.transports, { Stretto: "shared" });
    for (const { blocks } of result.variants) assert.equal(blocks.filter((time) => time > 0).length, 6);
  }
});

test("a method of a plan serves a trial as well", async () => {
  const spec = { kind: "records", count: 3 };
  const { json, transfer, atomics, sharedSignal } = PLAN_METHODS;
  const trial = { script, methods: [json, transfer, atomics, sharedSignal], operation: "echo", spec };
  const { variants } = await measureMethods({ ...trial, workload: echoWorkload(spec, 1) }, brief);
  assert.deepEqual(
    variants.map(({ blocks }) => blocks.length),
    [6, 6, 6, 6],
  );
});

test("with onFailure, a trial goes on without the methods that fail", async () => {
  const { cannotServe, garbles, crashes } = FAULTY;
  const failed = [];
  const trial = { script, methods: [cannotServe, garbles, crashes, postMessageMethod], operation: "echo" };
  const options = { ...brief, onFailure: ({ name }) => failed.push(name) };
  const { variants } = await measureMethods({ ...trial, workload: echoWorkload({ kind: "number" }, 1) }, options);
  assert.deepEqual(failed.sort(), ["cannotServe", "crashes", "garbles"]);
  assert.deepEqual(
    variants.map(({ name, blocks }) => [name, blocks.length]),
    [["postMessage", 6]],
  );
});

test("a copy does not pass for a transfer", async () => {
  const trial = { script, methods, ...transferTrial(1000, 1), operation: "echo" };
  await assert.rejects(measureMethods(trial, brief), /copied, not transferred/);
});

test("a worker that cannot load fails the measurement", async () => {
  const missing = new URL("./missing.js", import.meta.url);
  const trial = { script: missing, methods: [postMessageMethod], ...transferTrial(1, 1) };
  await assert.rejects(measureMethods(trial, brief), /worker failed: .*missing\.js/);
});

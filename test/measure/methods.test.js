import assert from "node:assert/strict";
import { test } from "node:test";
import { echoWorkload, measureMethods, postMessageMethod, transferTrial } from "../../dist/lab/measure/index.js";
import { strettoMethod } from "../../dist/lab/measure/stretto.js";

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

test("a copy does not pass for a transfer", async () => {
  const trial = { script, methods, ...transferTrial(1000, 1), operation: "echo" };
  await assert.rejects(measureMethods(trial, brief), /copied, not transferred/);
});

test("a worker that cannot load fails the measurement", async () => {
  const missing = new URL("./missing.js", import.meta.url);
  const trial = { script: missing, methods: [postMessageMethod], ...transferTrial(1, 1) };
  await assert.rejects(measureMethods(trial, brief), /worker failed: .*missing\.js/);
});

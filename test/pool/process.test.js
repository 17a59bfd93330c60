// What only a process of its own can show.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { skipWithout } from "../harness/browsers.js";
import { runScript, WORKER_KINDS } from "../harness/runtimes.js";
import { OUTCOMES } from "./soak-round.js";

const cwd = fileURLToPath(new URL(".", import.meta.url));
const node = async (...args) => (await promisify(execFile)(process.execPath, args, { cwd, timeout: 100_000 })).stdout;

for (const { runtime, kind } of WORKER_KINDS) {
  // Deno cannot unref a web worker: see test/runtimes/limits.test.js.
  const ending = runtime === "deno" && kind === "web" ? "close" : "idle";
  for (const transport of ["shared", "message"]) {
    const name = `${runtime} stays alive for a pool's calls, and exits on ${ending}: ${kind} workers, ${transport}`;
    test(name, { skip: skipWithout(runtime) }, async () => {
      const { stdout } = await runScript(runtime, "scenario.js", [transport, kind, ending], { cwd });
      assert.equal(stdout, "WORKER_FAILED,WORKER_FAILED,1,2\n");
    });
  }
}

test("a pool that is down and trying again does not keep Node alive", async () => {
  assert.equal(await node("outage.js"), "no database\n");
});

test("the soak accounts for every call", async () => {
  const output = await node("soak.js", "--calls", "120000", "--seed", "7");
  const count = (name) => Number(RegExp(`^${name} +(\\d+)$`, "m").exec(output)[1]);
  for (const name of [
    "returned",
    "aborted",
    "WORKER_FAILED",
    "QUEUE_FULL",
    "deaths",
    "streams",
    "stubs",
    "disposed",
    "teardowns",
  ])
    assert(count(name) > 0, name);
  assert.equal(
    OUTCOMES.reduce((sum, name) => sum + count(name), 0),
    120_000,
  );
});

test("the soak refuses bad arguments", async () => {
  await assert.rejects(node("soak.js", "--calls", "many"), { code: 2, stderr: /--calls must be a whole number/ });
});

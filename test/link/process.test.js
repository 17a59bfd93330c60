import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { nextBlockingId } from "../../dist/protocol.js";
import { skipWithout } from "../harness/browsers.js";
import { runScript, WORKER_KINDS } from "../harness/runtimes.js";

const SCRIPT = new URL("scenarios.js", import.meta.url);

/** Each scenario runs in a process of its own, which must print this and end by itself. */
const expectations = {
  "an idle link lets the process exit": ["idle", "3\n"],
  "so does one that was never used": ["unused", ""],
  "a pending call keeps it alive": ["pending", "late\n"],
  "so does waiting for ready": ["ready", "ready\n"],
  "so does a notification, until it has been handled": ["notify", "noted\n"],
  "so does a call from the worker": ["incoming", "answered\n"],
  "so does an open stream": ["stream", "0\n1\n2\n"],
  "so does close": ["close", "closed\n"],
  "a closed link over a port does not": ["port", "CLOSED\n"],
  "nor does an idle one over a port from the worker": ["givenPort", "3\n"],
  "a callback does not": ["callback", ""],
  "ref does, until unref": ["ref", "called back\n"],
  "a call and then close end the process": ["session", "late\n"],
  "a worker's exit is heard before the process ends": ["exit", "WORKER_FAILED\n"],
  "so is its crash, which the process survives": ["crash", "WORKER_FAILED\n"],
  "so is a terminate() that the link cannot see": ["killed", "WORKER_FAILED\n"],
  "so is a worker that had ended before connect": ["ended", "rejected\n"],
  "await terminate() resolves, right after a call": ["terminate", "terminated\n"],
  "or during one": ["terminateBusy", "WORKER_FAILED\n"],
  "or before the worker has started": ["terminateEarly", "terminated\n"],
  "many calls share a signal with no warning": ["signal", "100\n"],
  "a caller's AsyncLocalStorage survives a call": ["context", "a b\n"],
};

/** Deno cannot unref a web worker (test/runtimes/limits.test.js), so these are the scenarios that end theirs. */
const ENDING = ["close", "session", "exit", "crash", "killed", "ended", "terminate", "terminateBusy"];

for (const { runtime, kind } of WORKER_KINDS) {
  for (const transport of ["shared", "message"]) {
    describe(`${runtime}, ${kind} workers, ${transport}`, { skip: skipWithout(runtime), concurrency: 3 }, () => {
      for (const [name, [scenario, expected]] of Object.entries(expectations)) {
        if (runtime === "deno" && kind === "web" && !ENDING.includes(scenario)) continue;
        test(`${name} (${runtime}, ${kind}, ${transport})`, async () => {
          const { stdout, stderr } = await runScript(runtime, SCRIPT, [scenario, transport, kind]);
          // Deno prints a worker's error even if it is handled.
          assert.equal(runtime === "deno" && scenario === "crash" ? stdout : stdout + stderr, expected);
        });
      }
    });
  }
}

test("the ids of blocking calls stay below 0, and wrap before they outgrow a word", () => {
  const lowest = -(2 ** 30);
  assert.deepEqual([0, -1, lowest + 1, lowest].map(nextBlockingId), [-1, -2, lowest, -1]);
});

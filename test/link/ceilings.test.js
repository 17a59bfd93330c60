// Most calls run cold, where their cost is the number of functions on the way. Lower a ceiling when its count falls.
import assert from "node:assert/strict";
import { test } from "node:test";
import { runScript } from "../harness/runtimes.js";

const SCRIPT = new URL("one-call.js", import.meta.url);

const MOST_MODULES = 2;

/** On the path "awake" the answer is there at the caller's first look. On "asleep" it has to wake the caller. */
const CEILINGS = [
  { transport: "shared", path: "awake", most: 41 },
  { transport: "shared", path: "asleep", most: 43 },
  { transport: "message", path: "asleep", most: 42 },
];

for (const { transport, path, most } of CEILINGS) {
  const { stdout } = await runScript("node", SCRIPT, [transport, path]);
  const { modules, workerModules, counts, functions } = JSON.parse(stdout);

  test(`a plain call enters at most ${most} functions on the calling thread (${transport}, ${path})`, () => {
    const list = functions.join("\n");
    assert.match(list, /^link\/outgoing\.ts:/m);
    assert.ok(Math.max(...counts) <= most, `Its calls entered ${counts.join(", ")}. The first of them:\n${list}`);
  });

  test(`each thread loads at most ${MOST_MODULES} modules (${transport}, ${path})`, () => {
    for (const loaded of [modules, workerModules]) {
      assert.ok(loaded.includes("index.js"));
      assert.ok(loaded.length <= MOST_MODULES, loaded.join(", "));
    }
  });
}

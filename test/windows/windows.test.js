// Frames, popups and shared workers, in each browser. The cases are in pages/.
import assert from "node:assert/strict";
import { test } from "node:test";
import { BROWSERS } from "../../dist/lab/launcher/index.js";
import { skipWithout } from "../harness/browsers.js";
import { PLAIN_HOST, runCases } from "./site.js";

async function check(t, ...visit) {
  const outcomes = Object.entries(await runCases(...visit));
  assert.notEqual(outcomes.length, 0);
  for (const [name, failure] of outcomes) await t.test(name, () => assert.equal(failure, null, failure));
}

for (const engine of BROWSERS) test(engine, { skip: skipWithout(engine) }, (t) => check(t, engine, "/main.html?grep="));

test("chromium, on plain HTTP", { skip: skipWithout("chromium") }, (t) =>
  check(t, "chromium", "/main.html?grep=ends", PLAIN_HOST),
);

// What the runs in Node and in browsers have in common.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** comlink's package, whose tests are run from where they are. */
export const COMLINK = join(ROOT, "node_modules/comlink");

export const BROWSER_TESTS = readdirSync(join(COMLINK, "tests")).filter((name) => name.endsWith(".test.js"));

/** comlink skips this one itself. */
export const SKIPPED = "Comlink in the same realm released proxy via GC should invoke finalizer";

/** Checks what `record` has collected: how many of comlink's tests passed, and which tests did not. */
export function checkOutcomes(t, outcomes, expected) {
  const having = (state) => outcomes.filter((outcome) => outcome.state === state);
  const titlesOf = (state) => having(state).map(({ title }) => title);
  const unexpected = having("failed").filter(({ title }) => !expected.failed.includes(title));
  assert.equal(unexpected.map(({ title, error }) => `${title}: ${error}`).join("\n\n"), "");
  const ours = titlesOf("passed").filter((title) => title.startsWith("stretto/comlink")).length;
  const found = { passed: having("passed").length - ours, failed: titlesOf("failed"), skipped: titlesOf("pending") };
  assert.deepEqual(found, expected);
  assert.notEqual(ours, 0);
  t.diagnostic(
    `comlink's: ${found.passed} passed, ${found.failed.length} failed, ${found.skipped.length} skipped. Ours: ${ours} passed.`,
  );
}

import assert from "node:assert/strict";
import { test } from "node:test";
import { config, idle, inChromium, visit } from "./driver.js";

test("the page runs the app patterns, each way in a frame of its own, and shows them", inChromium, async (t) => {
  const { open, sidecars } = await visit(t);
  const page = await open(config({ test: "patterns", timeBox: 1 }));
  page.setDefaultTimeout(120_000);
  await page.getByRole("table", { name: /Speed-up over hand-written postMessage.*shared-memory/ }).waitFor();
  await idle(page);
  const [{ tables, skipped }] = sidecars();
  assert.deepEqual(tables[1].columns, ["Pattern", "postMessage", "Stretto", "Stretto (message)", "comlink"]);
  assert.equal(tables[1].rows.length, 8);
  assert.deepEqual(skipped, [{ name: "CPU time of a frame of chains", reason: "A page cannot read its CPU time." }]);
  assert.equal(await page.locator("iframe").count(), 0);
});

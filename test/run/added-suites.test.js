import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { defaultsOf } from "../../dist/lab/plan/index.js";
import { writeReport } from "../../dist/lab/report/index.js";
import { runPlan } from "../../dist/lab/run/host/index.js";
import { targetTables, verdictsOf } from "../../dist/lab/suites/targets.js";

const scratch = mkdtempSync(join(tmpdir(), "stretto-suites-"));
after(() => rmSync(scratch, { recursive: true }));

const MODULE = `
  let runs = 0;
  const count = async ({ settings }) => ({ amounts: [{ name: "runs", value: ++runs, unit: "bytes", limit: settings }] });
  const fail = async () => { throw new Error("a wrong sum"); };
  const cases = Object.entries({ a: count, b: count, c: fail, d: count }).map(([name, measure]) => ({ name, measure }));
  export const SUITES = [{ name: "one", cases }, { name: "two", cases }];`;

test("the cases of a suite share a process, until one fails or the suite ends", async () => {
  const plan = ["one a", "one b", "one c", "one d", "two a"].map((words) => {
    const [suite, name] = words.split(" ");
    return { ...defaultsOf(suite), case: name };
  });
  const added = { url: `data:text/javascript,${encodeURIComponent(MODULE)}`, settings: 1 };
  const results = await runPlan(plan, { engine: "node", out: join(scratch, "added"), pause: false, added });
  assert.deepEqual(
    results.map(({ title, reason, tables }) => [title, reason ?? tables[0].rows[0].join(", ")]),
    [
      ["one: a", "runs, 1 B, ≤ 1 B, met"],
      ["one: b", "runs, 2 B, ≤ 1 B, MISSED"],
      ["one: c", "a wrong sum"],
      ["one: d", "runs, 1 B, ≤ 1 B, met"],
      ["two: a", "runs, 1 B, ≤ 1 B, met"],
    ],
  );
  assert.equal(new Set(results.map(({ key }) => key)).size, 5);
});

test("a speed-up is judged by its value, and noise is named where its interval holds the target", () => {
  const row = (value, interval, target) => ({
    name: "rival",
    time: { value: 1 },
    percentiles: { count: 6 },
    batch: 1,
    speedUp: { value, interval, verdict: "faster" },
    target,
  });
  const timings = [row(3, [2.5, 4], 2), row(3, [1.5, 4], 2), row(1.5, [1.2, 2.5], 2), row(1.5, [1.2, 1.8], 2), row(3)];
  assert.deepEqual(
    targetTables({ timings })[0].rows.map((cells) => cells.at(-1)),
    ["met", "met, within noise", "MISSED, within noise", "MISSED", "faster"],
  );
  assert.deepEqual(
    verdictsOf({ timings }).map(({ met }) => met),
    [true, true, false, false],
  );
});

test("npm run bench stores a case as a result that the report opens", async () => {
  const script = fileURLToPath(new URL("../../bench/run.js", import.meta.url));
  const args = [script, "ring", "--engine", "node", "--quick", "--grep", "128 floats, ring of 4,096"];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: scratch, encoding: "utf8" });
  assert.equal(status, 0, stderr);
  assert.match(stdout, /Targets met: [01] of 1\. Cases skipped: 0; failed: 0\./);
  const [run] = readdirSync(join(scratch, "results"));
  assert.match(readFileSync(await writeReport(join(scratch, "results", run)), "utf8"), /ringbuf\.js/);
});

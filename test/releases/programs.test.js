// Programs that were written against a release, or compiled by it, keep working.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { createScheduler } from "stretto/scheduler";
import { currentSnapshots } from "../../scripts/api.js";
import { compile, createEagerScheduler, load as evaluate } from "../compiler/kit.js";
import { pathIn, RELEASES, readText } from "./kit.js";

/** Each line of a snapshot, after the lines that open the declarations around it. */
function linesOf(snapshot) {
  const around = [];
  return snapshot
    .split("\n")
    .filter((line) => line && !line.startsWith("//"))
    .map((line) => {
      around.length = line.search(/\S/);
      // The last member of a union has the semicolon, and may stop being the last.
      around.push(line.trim().replace(/;$/, ""));
      return around.filter(Boolean).join(" ");
    });
}

/** Types that compute others, and gain cases as more can be sent. The release's own type tests hold them instead. */
const COMPUTED = /^type (Received|Sendable|Remote\w*)</;

function missingLines(old, now) {
  const present = new Set(linesOf(now));
  return linesOf(old).filter((line) => !present.has(line) && !COMPUTED.test(line));
}

test("a name or member that is gone, changed or moved is noticed, and a new one is let through", () => {
  const old = "export a\n\ninterface A {\n  x: 1;\n}\n\ninterface B {\n  y: 2;\n}";
  assert.deepEqual(missingLines(old, `export b\n${old.replace("x: 1;", "x: 1;\n  z?: 3;")}`), []);
  assert.deepEqual(missingLines(old, old.replace("export a", "")), ["export a"]);
  assert.deepEqual(missingLines(old, old.replace("x: 1", "x: 2")), ["interface A { x: 1"]);
  assert.deepEqual(missingLines(old, "export a\ninterface A {\n  x: 1;\n  y: 2;\n}\ninterface B {\n}"), [
    "interface B { y: 2",
  ]);
});

const N = 200_000;

/** Runs a kernel as a job that submits an urgent one. That runs while the kernel is unfinished only if it suspends. */
async function runBesideUrgentJob(kernel) {
  const scheduler = createScheduler();
  let urgent;
  // The job of an async kernel completes some time after the kernel, so that one says when it is done.
  let isDone = false;
  const tick = () => {
    urgent = scheduler.run(() => !isDone && scheduler.stats().completed === 0, [], { deadline: 0 });
  };
  const result = await scheduler.run(kernel, [tick, N, () => (isDone = true)]);
  return { result, suspended: await urgent };
}

const load = (release, path) => import(pathToFileURL(pathIn(release, path)));

const snapshots = currentSnapshots();

for (const release of RELEASES) {
  for (const file of readdirSync(pathIn(release, "api"))) {
    test(`all of ${release}'s ${file} is still in the public API`, () => {
      assert.deepEqual(missingLines(readText(pathIn(release, `api/${file}`)), snapshots[file] ?? ""), []);
    });
  }

  for (const file of readdirSync(pathIn(release, "programs"))) {
    const [source, compiled] = [await load(release, `programs/${file}`), await load(release, `compiled/${file}`)];
    for (const name of Object.keys(source).filter((key) => typeof source[key] === "function")) {
      test(`${name} of ${file}, as ${release} compiled it, runs and suspends`, async () => {
        const expected = await runBesideUrgentJob(source[name]);
        assert.equal(expected.suspended, false, "The source cannot suspend.");
        assert.deepEqual(await runBesideUrgentJob(compiled[name]), { ...expected, suspended: true });
        assert.deepEqual(await compiled[name](() => {}, N), expected.result, "outside any job");
      });
    }
  }

  for (const development of [false, true]) {
    test(`code that ${release} compiled calls today's, and is called by it${development ? ", in development" : ""}`, async () => {
      const kernels = await load(release, "compiled/kernels.js");
      const { scheduler, turns } = createEagerScheduler();
      const { code } = compile(
        `"use preempt";
        function* steps() { for (let i = 0; i < 20; i++) yield i; }
        function inner() { const before = turns(); [...steps()]; pauses.push(turns() - before); }
        exports.main = async (kernel) => { const result = await kernel(inner, 200, () => {}); inner(); return result; };`,
        { development },
      );
      for (const name of ["loop", "arrayMethods", "iteration"]) {
        const pauses = [];
        const before = turns();
        const result = await scheduler.run(evaluate(code, { turns, pauses }).main, [kernels[name]], { budget: 1 });
        assert.deepEqual(
          result,
          kernels[name](() => {}, 200),
        );
        assert(pauses.length === 2 && pauses.every((count) => count >= 20), `today's code paused ${pauses} times`);
        assert(turns() - before > pauses[0] + pauses[1] + 100, "the release's code was suspended too");
      }
    });
  }

  test(`an abort unwinds code that ${release} compiled, through finally and past catch`, async () => {
    const { cleanUp } = await load(release, "compiled/kernels.js");
    const controller = new AbortController();
    const log = [];
    const job = createScheduler().run(cleanUp, [() => controller.abort("stop"), N, undefined, log], {
      signal: controller.signal,
    });
    await assert.rejects(job, (reason) => reason === "stop");
    assert.deepEqual(log, ["finally"]);
  });
}

// Two copies of the package in one thread: an app's own and a library's, or the ES module and its CommonJS form.
import assert from "node:assert/strict";
import { cpSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { build, transform } from "esbuild";
import { inChromium, visitFolder } from "./browser.js";
import { WITHOUT_REQUIRE_ESM } from "./commonjs.js";
import { addFixture, node, printed, readText } from "./kit.js";

const SUMS = [5050, 20100].map((sum) => ({ sum, preempted: true }));

/** What each case of fixtures/copies/main.js must find. */
const EXPECTED = {
  "there are two copies": true,
  "links and pools of both work side by side": true,
  "a structure of one crosses a link of the other": [7, 8],
  "a structure of one is an instance of the other's class, and of no other": [true, true, false, false, false, false],
  "a mutex has one holder for both": "DEADLOCK",
  "an error of one crosses a link of the other": { name: "StrettoError", code: "QUEUE_FULL", message: "Planned." },
  "one's scheduler preempts code compiled for the other": SUMS[0],
  "the chain holds from code of one through code of the other": SUMS,
  "an abort skips the catch blocks of both, and runs their finally blocks": ["inner finally", "outer finally", "Stop."],
  "the schedulers of both run at once": SUMS,
  "a link of one runs its calls on a scheduler of the other": "preempted",
  "that leaves no job running": ["none", "none"],
  "an error of one is a StrettoError of the other, and of no subclass": [true, true, false, false, false],
  "transfer() of one moves a buffer over a link or pool of the other": [8, 0, 8, 0],
  "remote() of one sends an object by reference over a link of the other": "read",
  "the marks, symbols and handlers of one's comlink entry hold in the other's": ["out", 0, ["Planned."]],
  "release() of one frees a callback of the other": "CLOSED",
  "an endpoint has one link for both": "BAD_OPTION",
  "currentJob() of one is the job of the other": 3,
  "a job of one is inherited by the other, and will do as its options": [3, 3],
  "an abort reaches a job of one that has outlived its parent of the other": "Stop.",
  "a critical section of one holds in a job of the other": { sum: 5050, preempted: false },
};

async function checkCases(t, found) {
  for (const name of new Set([...Object.keys(EXPECTED), ...Object.keys(found)])) {
    await t.test(name, () => assert.deepEqual(found[name], EXPECTED[name]));
  }
}

export function testCopies(project) {
  test("two copies on one page", inChromium, async (t) => {
    const app = addFixture(project, "copies");
    cpSync(join(project, "node_modules/stretto"), join(app, "widget/node_modules/stretto"), { recursive: true });
    cpSync(join(app, "work.js"), join(app, "widget/work.js"));
    await build({
      absWorkingDir: app,
      entryPoints: ["main.js", "worker.js"],
      outdir: "dist",
      bundle: true,
      format: "esm",
      plugins: [createRequire(join(project, "package.json"))("stretto/esbuild").stretto()],
    });
    const files = { "/index.html": '<script type="module" src="main.js"></script>' };
    await checkCases(t, await visitFolder(join(app, "dist"), { files }));
  });

  test("the ES module and its CommonJS form in one program", async (t) => {
    addFixture(project, "copies", "forms");
    const app = addFixture(project, "forms");
    const { code } = await transform(readText(app, "work.js"), { format: "cjs", platform: "node" });
    writeFileSync(join(app, "widget/work.cjs"), code);
    await node(project, "node_modules/.bin/stretto", "compile", app, "--out", "forms-built");
    await checkCases(t, await printed(project, WITHOUT_REQUIRE_ESM, "forms-built/start.js"));
  });
}

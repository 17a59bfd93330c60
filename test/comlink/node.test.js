import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import * as theirs from "comlink/dist/esm/comlink.mjs";
import * as ours from "stretto/comlink";
import { createProject } from "../docs/snippets.js";
import { COMLINK, checkOutcomes, ROOT, SKIPPED } from "./suites.js";

const here = (path) => join(ROOT, "test/comlink", path);

/** Runs Node, which must succeed and end by itself, and gives what it printed. */
async function node(cwd, ...args) {
  try {
    return (await promisify(execFile)(process.execPath, args, { cwd, timeout: 60_000 })).stdout;
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`);
  }
}

test("the entry exports what comlink does, and no more", () => {
  assert.deepEqual(Object.keys(ours), Object.keys(theirs));
});

test("comlink's tests for Node and for one window, and ours, in Node", async (t) => {
  const files = [
    here("objects.cases.js"),
    here("endpoints.cases.js"),
    "tests/node/main.mjs",
    "tests/same_window.comlink.test.js",
  ];
  const alias = pathToFileURL(here("fixtures/alias.js")).href;
  const outcomes = JSON.parse(await node(COMLINK, "--import", alias, here("fixtures/node-main.js"), ...files));
  checkOutcomes(t, outcomes, { passed: 50, failed: [], skipped: [SKIPPED] });
});

test("comlink's checks of its types hold for ours", async (t) => {
  const folder = createProject(t);
  for (const name of ["src", "tests"]) mkdirSync(join(folder, name));
  writeFileSync(join(folder, "src/comlink.ts"), 'export * from "stretto/comlink";');
  writeFileSync(join(folder, "tests/checks.ts"), readFileSync(join(COMLINK, "tests/type-checks.ts")));
  const options = "--ignoreConfig --noEmit --strict --module nodenext --target es2022 --lib esnext,dom --listFiles";
  const checked = await node(
    folder,
    join(ROOT, "node_modules/typescript/bin/tsc"),
    ...options.split(" "),
    "tests/checks.ts",
  );
  assert.match(checked, /dist\/comlink\/types\.d\.ts/);
});

const LIFETIMES = {
  "an idle worker keeps Node alive": ["idle", "alive"],
  "a worker that the app has unref'd does not": ["unref", ""],
  "a released worker ends once the objects that it has lent are released too": ["release", "2 exit 0"],
  "a released worker that listens for messages of its own stays": ["listens", "alive"],
  "released ports are closed": ["ports", "1 closed"],
  "a port that the other end has closed rejects its calls": ["closed", "CLOSED"],
  "garbage collection runs the finalizers, but not while a member's proxy is held": ["collect", "lent 1 exposed"],
  "a worker can be wrapped again after its proxy was collected": ["rewrap", "3"],
  "comlink's own adapter works at both ends, and its worker ends after the release": ["foreign", "3 exit 0"],
};

for (const [title, [scenario, expected]] of Object.entries(LIFETIMES)) {
  test(title, async () => {
    const printed = await node(ROOT, "--expose-gc", here("fixtures/lifetimes.js"), scenario);
    assert.equal(printed.trim().replaceAll("\n", " "), expected);
  });
}

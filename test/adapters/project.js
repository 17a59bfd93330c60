// A small app in a new folder, with Stretto and three packages installed, and the means to see it preempted.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const STRETTO = fileURLToPath(new URL("../..", import.meta.url));

/** A function that counts up to `n`, and tells whether anything else ran in its middle. */
export const counter = (name, directive = "") => `function ${name}(n, other) {
  ${directive}
  let sum = 0;
  const before = other.steps;
  for (let i = 1; i <= n; i++) sum += i;
  return { sum, preempted: other.steps > before };
}`;

export const MARK = '"use preempt";';

/** Runs each function as a job beside another job, on a clock that moves whenever it is read. */
const PROBE = `import { createScheduler } from "stretto/scheduler";
export async function probe(functions) {
  const found = {};
  for (const [name, fn] of Object.entries(functions)) {
    let time = 0;
    const host = { now: () => time++, turn: (go) => void Promise.resolve().then(go), timer: () => () => {} };
    const scheduler = createScheduler({ host });
    const other = { steps: 0 };
    const job = scheduler.run(fn, [100, other], { budget: 10 });
    scheduler.run(() => other.steps++);
    const { sum, preempted } = await job;
    found[name] = sum !== 5050 ? "wrong" : preempted ? "preempted" : "atomic";
  }
  return found;
}`;

/** The packages are above the folder that has Stretto, so that they cannot find it by themselves. */
const FILES = {
  "app/package.json": '{ "name": "app", "type": "module" }',
  "app/probe.js": PROBE,
  "app/directive.js": `export ${counter("directive", MARK)}`,
  "app/comment.js": `/** @preempt */\nexport ${counter("comment")}`,
  "app/unmarked.js": `export ${counter("unmarked")}`,
  "app/functions.js": `export { directive } from "./directive.js";
    export { comment } from "./comment.js";
    export { unmarked } from "./unmarked.js";
    export { wholeModule } from "@scope/whole-module";
    export { markedPackage } from "marked-package";
    import common from "whole-common";
    export const wholeCommon = common.wholeCommon;`,
  "app/main.js": `import * as functions from "./functions.js";
    import { probe } from "./probe.js";
    probe(functions).then((found) => console.log(JSON.stringify(found)));`,
  "app/warns.js": `export class Box {\n  get size() {\n    ${MARK}\n    return 1;\n  }\n}\nconsole.log(new Box().size);`,
  "app/broken.js": `export function broken() {\n  ${MARK}\n  return 1 +;\n}`,
  "app/throws.js": `function fail(n) {\n  ${MARK}\n  for (;;) if (n-- < 0) {\n    throw new Error("Planned.");\n  }\n}\nfail(3);`,
  "node_modules/@scope/whole-module/package.json":
    '{ "name": "@scope/whole-module", "type": "module", "main": "index.js" }',
  "node_modules/@scope/whole-module/index.js": `export ${counter("wholeModule")}`,
  "node_modules/whole-common/package.json": '{ "name": "whole-common" }',
  "node_modules/whole-common/index.js": 'exports.wholeCommon = require("./inner.js");',
  "node_modules/whole-common/inner.js": `module.exports = ${counter("wholeCommon")};`,
  "node_modules/marked-package/package.json": '{ "name": "marked-package", "type": "module", "main": "index.js" }',
  "node_modules/marked-package/index.js": `/** @preempt */\nexport ${counter("markedPackage")}`,
};

export const PACKAGES = ["@scope/whole-module", "whole-common"];

/** What main.js prints when `PACKAGES` are named. */
export const EXPECTED = {
  directive: "preempted",
  comment: "preempted",
  unmarked: "atomic",
  wholeModule: "preempted",
  wholeCommon: "preempted",
  markedPackage: "preempted",
};

export const WARNING = /warns\.js:2:\d+: This function is marked, but runs atomically: it is an accessor/;
export const CODE_FRAME = /broken\.js:3:\d+[\s\S]*> 3 \| {3}return 1 \+;\n.*\^/;
export const MAPPED_STACK = /at fail \(.*throws\.js:4:11\)/;

/** Makes the app, with more files if given, and returns its folder. */
export function createApp(t, more = {}) {
  const top = realpathSync(mkdtempSync(join(tmpdir(), "stretto adapters-")));
  t.after(() => rmSync(top, { recursive: true }));
  const app = join(top, "app");
  const add = (path, text) => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  };
  for (const [path, text] of Object.entries(FILES)) add(join(top, path), text);
  for (const [path, text] of Object.entries(more)) add(join(app, path), text);
  mkdirSync(join(app, "node_modules"), { recursive: true });
  symlinkSync(STRETTO, join(app, "node_modules/stretto"), "junction");
  return app;
}

/** Runs Node in a folder. */
export function node(cwd, args, env) {
  return new Promise((resolve) => {
    execFile(
      process.execPath,
      args,
      { cwd, env: { ...process.env, ...env }, timeout: 60_000 },
      (error, stdout, stderr) => resolve({ code: error ? error.code : 0, stdout, stderr }),
    );
  });
}

/** Runs Node, which must succeed, and gives the JSON that it printed. */
export async function printed(cwd, args, env) {
  const { code, stdout, stderr } = await node(cwd, args, env);
  assert.equal(code, 0, stderr);
  return JSON.parse(stdout);
}

/** A program that prints, and leaves in `found`, whether an error's stack shows a caller that was suspended. */
export const SUSPENDED = `"use preempt";
  import { createScheduler } from "stretto/scheduler";
  function inner() { for (let i = 0; i < 5; i++); throw new Error(); }
  function outer() { return 1 + inner(); }
  createScheduler({ slice: 0 }).run(outer, [], { budget: 1 }).catch(({ stack }) => {
    globalThis.found = { shown: /at outer .*suspended.js:4:/.test(stack) };
    console.log(globalThis.found.shown);
  });`;

import assert from "node:assert/strict";
import { test } from "node:test";
import * as project from "./project.js";

const { counter, createApp, EXPECTED, MARK, node, printed } = project;
const REGISTER = ["--import", "stretto/register"];
const NAMED = { STRETTO_PACKAGES: project.PACKAGES.join(", ") };

test("marked modules and named packages are preempted", async (t) => {
  assert.deepEqual(await printed(createApp(t), [...REGISTER, "main.js"], NAMED), EXPECTED);
});

test("so they are in a worker", async (t) => {
  const app = createApp(t, { "parent.js": 'import { Worker } from "node:worker_threads"; new Worker("./main.js");' });
  assert.deepEqual(await printed(app, [...REGISTER, "parent.js"], NAMED), EXPECTED);
});

test("CommonJS is compiled, and so are the ES modules that it requires", async (t) => {
  const app = createApp(t, {
    "main.cjs": `#!/usr/bin/env node
      ${counter("entry", MARK)}
      require("./untyped/script.js");
      const functions = { entry, script, ...require("./directive.js"), ...require("./untyped/module.js") };
      require("./probe.js").probe(functions).then((found) => console.log(JSON.stringify(found)));`,
    "untyped/package.json": "{}",
    "untyped/script.js": `script = ${counter("count", MARK)};`,
    "untyped/module.js": `export ${counter("detected", MARK)}`,
  });
  const all = { entry: "preempted", script: "preempted", directive: "preempted", detected: "preempted" };
  assert.deepEqual(await printed(app, [...REGISTER, "main.cjs"]), all);
});

test("warnings, code frames and mapped stack traces reach the user", async (t) => {
  const app = createApp(t, { "required.cjs": 'require("./throws.js");' });
  const stderr = async (file, env) => (await node(app, [...REGISTER, file], env)).stderr;
  assert.match(await stderr("warns.js"), project.WARNING);
  assert.match(await stderr("broken.js"), project.CODE_FRAME);
  assert.match(await stderr("throws.js"), project.MAPPED_STACK);
  assert.match(await stderr("required.cjs"), project.MAPPED_STACK);
  assert.match(await stderr("main.js", { STRETTO_PACKAGES: "./lib" }), /STRETTO_PACKAGES must name packages/);
});

test("STRETTO_DEVELOPMENT has an error's stack show its suspended callers", async (t) => {
  const app = createApp(t, { "suspended.js": project.SUSPENDED });
  const callers = (env) => printed(app, [...REGISTER, "suspended.js"], env);
  assert.deepEqual([await callers(), await callers({ STRETTO_DEVELOPMENT: "1" })], [false, true]);
  const { stderr } = await node(app, [...REGISTER, "main.js"], { STRETTO_DEVELOPMENT: "maybe" });
  assert.match(stderr, /STRETTO_DEVELOPMENT must be 1 or 0/);
});

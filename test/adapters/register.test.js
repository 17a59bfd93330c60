// `stretto/register`, in each Node. Their loaders differ in more than any other part.
import assert from "node:assert/strict";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { noSkip, skipWithout } from "../harness/browsers.js";
import { installed, NODES, runScript } from "../harness/runtimes.js";
import * as project from "./project.js";

const { counter, createApp, EXPECTED, MARK } = project;
const REGISTER = ["--import", "stretto/register"];
const TSX_PATH = installed("tsx/dist/loader.mjs");
const TSX = ["--import", pathToFileURL(TSX_PATH).href];
const NAMED = { STRETTO_PACKAGES: project.PACKAGES.join(", ") };

const REPORT = `(functions) => import("./probe.js").then(({ probe }) => probe(functions))
  .then((found) => console.log(JSON.stringify(found)))`;

const startWorker = (file, options = "{}") =>
  `import { Worker } from "node:worker_threads"; new Worker("./${file}", ${options});`;

/** A CommonJS entry, with CommonJS that it requires and imports. Each fails unless it has Node's whole `require`. */
const WHOLE = "if (require.cache[__filename] !== module || !require.extensions) throw new Error('A lesser require.');";
const COMMONJS = {
  "main.cjs": `#!/usr/bin/env node
    ${WHOLE}
    if (require.main !== module) throw new Error("Not the main module.");
    ${counter("entry", MARK)}
    const own = { entry, ...require("./required.cjs") };
    import("./imported.cjs").then(({ imported }) => (${REPORT})({ ...own, imported }));`,
  "required.cjs": `${WHOLE} exports.required = ${counter("required", MARK)};`,
  "imported.cjs": `\uFEFF${WHOLE} exports.imported = ${counter("imported", MARK)};`,
  "parent.js": startWorker("main.cjs"),
};

const preempted = (...names) => Object.fromEntries(names.map((name) => [name, "preempted"]));

/** Gives the file that registers a load hook in one of Node's two ways. */
const HOOKS = {
  register: (load) => `import { register } from "node:module";
    register("data:text/javascript," + encodeURIComponent(${JSON.stringify(
      `import fs from "node:fs"; const change = ${load};
      export const load = async (url, context, next) => change(url, await next(url, context));`,
    )}));`,
  registerHooks: (load) => `import fs from "node:fs"; import { registerHooks } from "node:module";
    registerHooks({ load: (url, context, next) => (${load})(url, next(url, context)) });`,
};

const typed = (name, mark) => counter(name, mark).replace("(n, other)", "(n: number, other: { steps: number })");
const TYPESCRIPT = {
  "main.ts": `import { common } from "./common.cts";
    ${typed("entry", MARK)}
    (${REPORT})({ entry, common });`,
  "common.cts": `${typed("common", MARK)}\nmodule.exports = { common };`,
  "parent.js": startWorker("main.ts"),
  "throws.ts": `type Count = number;\nfunction fail(n: Count) {\n  ${MARK}\n  for (;;) if (n-- < 0) {\n    throw new Error();\n  }\n}\nfail(3);`,
  "untyped/package.json": "{}",
  "untyped/main.ts": `import { other } from "./other";
    ${typed("entry", MARK)}
    (${REPORT.replace("./", "../")})({ entry, other });`,
  "untyped/other.ts": `export ${typed("other", MARK)}`,
  "comment.ts": `/** @preempt */\n${typed("comment")}\n(${REPORT})({ comment });`,
};

const namesIn = (stderr) => stderr.match(/(?<=")[^"]+(?=" is in STRETTO_PACKAGES, but )/g) ?? [];

function testNode(runtime) {
  const run = (cwd, [first, ...rest], env) => runScript(runtime, first, rest, { cwd, env });
  const stderrOf = async (...args) => (await run(...args).catch((error) => error)).stderr;

  /** Runs Node, which must succeed and print no warning of ours, and gives the JSON that it printed. */
  async function printed(...args) {
    const { stdout, stderr } = await run(...args);
    assert.doesNotMatch(stderr, /stretto/i);
    return JSON.parse(stdout);
  }

  const features = runScript(runtime, "-p", [
    'JSON.stringify({ registerHooks: !!require("module").registerHooks, typescript: !!process.features.typescript })',
  ]).then(({ stdout }) => JSON.parse(stdout));

  test("marked modules and named packages are preempted, in a worker too, with no warning", async (t) => {
    const app = createApp(t, { "parent.js": startWorker("main.js") });
    for (const file of ["main.js", "parent.js"]) {
      const { stdout, stderr } = await run(app, [...REGISTER, file], NAMED);
      assert.deepEqual([JSON.parse(stdout), stderr], [EXPECTED, ""]);
    }
  });

  test("CommonJS is compiled and keeps its require, in a worker too, and without require() of ES modules", async (t) => {
    const app = createApp(t, COMMONJS);
    for (const args of [["main.cjs"], ["parent.js"], ["--no-experimental-require-module", "main.cjs"]]) {
      assert.deepEqual(await printed(app, [...REGISTER, ...args]), preempted("entry", "required", "imported"));
    }
  });

  test("so are the ES modules that it requires, and files of no stated format", async (t) => {
    const app = createApp(t, {
      "main.cjs": `require("./untyped/script.js");
        (${REPORT})({ script, ...require("./outer.js"), ...require("./untyped/module.js") });`,
      "outer.js": `export { directive } from "./directive.js"; export ${counter("outer", MARK)}`,
      "untyped/package.json": "{}",
      "untyped/script.js": `script = ${counter("count", MARK)};`,
      "untyped/module.js": `export ${counter("detected", MARK)}`,
    });
    // Without registerHooks, nothing sees what a required ES module imports.
    const directive = (await features).registerHooks ? "preempted" : "atomic";
    const expected = { ...preempted("script", "outer", "detected"), directive };
    assert.deepEqual(await printed(app, [...REGISTER, "main.cjs"]), expected);
  });

  test("it works before and after another hook, of either kind", async (t) => {
    for (const [kind, hookOf] of Object.entries(HOOKS)) {
      if (kind === "registerHooks" && !(await features).registerHooks) continue;
      const app = createApp(t, {
        ...COMMONJS,
        "passes.js": hookOf("(url, loaded) => loaded"),
        "changes.js": hookOf(`(url, loaded) => !url.includes("/changed.") ? loaded
          : { ...loaded, source: fs.readFileSync(new URL(url), "utf8").replace("WORD", "0") }`),
        "changed.js": `import { common } from "./changed.cjs"; WORD; ${counter("own", MARK)} (${REPORT})({ own, common });`,
        "changed.cjs": `WORD; exports.common = ${counter("common", MARK)};`,
      });
      for (const [hook, file, expected] of [
        ["./passes.js", "main.cjs", preempted("entry", "required", "imported")],
        ["./changes.js", "changed.js", preempted("own", "common")],
      ]) {
        assert.deepEqual(await printed(app, ["--import", hook, ...REGISTER, file]), expected, kind);
        assert.deepEqual(await printed(app, [...REGISTER, "--import", hook, file]), expected, kind);
      }
    }
  });

  if (runtime !== "node") {
    test("TypeScript that Node strips is compiled, in a worker too", async (t) => {
      const app = createApp(t, TYPESCRIPT);
      const flags = (await features).typescript ? REGISTER : ["--experimental-strip-types", ...REGISTER];
      assert.deepEqual(await printed(app, [...flags, "parent.js"]), preempted("entry", "common"));
      assert.deepEqual(await printed(app, [...flags, "comment.ts"]), preempted("comment"));
      assert.match(await stderrOf(app, [...flags, "throws.ts"]), /at fail \(.*throws\.ts:5:11\)/);
    });
  }

  const skip = !noSkip && !existsSync(TSX_PATH) && "tsx is not installed";
  test("TypeScript is compiled beside tsx, and a mark that tsx removes is reported", { skip }, async (t) => {
    const app = createApp(t, TYPESCRIPT);
    const env = { TSX_DISABLE_CACHE: "1" };
    assert.deepEqual(await printed(app, [...REGISTER, ...TSX, "main.ts"], env), preempted("entry", "common"));
    assert.deepEqual(await printed(app, [...TSX, ...REGISTER, "main.ts"], env), preempted("entry", "common"));
    // tsx turns this package's imports into calls of require.
    for (const flags of [
      [...REGISTER, ...TSX],
      [...TSX, ...REGISTER],
    ]) {
      assert.deepEqual(await printed(app, [...flags, "untyped/main.ts"], env), preempted("entry", "other"));
    }
    assert.match(await stderrOf(app, [...TSX, ...REGISTER, "throws.ts"], env), /at fail \(.*throws\.ts:5:11\)/);
    // Which of the two sees the file first in this order depends on the release.
    const { stdout, stderr } = await run(app, [...REGISTER, ...TSX, "comment.ts"], env);
    assert.deepEqual(JSON.parse(stdout), { comment: stderr.includes("@preempt") ? "atomic" : "preempted" });
    const lost = await stderrOf(app, [...TSX, ...REGISTER, "comment.ts"], env);
    assert.match(lost, /comment\.ts: Another loader has removed its @preempt comments/);
  });

  test("a name in STRETTO_PACKAGES that matches nothing gets one warning, however many workers there are", async (t) => {
    const pair = (options) => `${startWorker("functions.js", options)} new Worker("./functions.js", ${options});`;
    const app = createApp(t, {
      "inherit.js": pair("{}"),
      "alone.js": pair('{ execArgv: ["--import", import.meta.resolve("stretto/register")] }'),
    });
    mkdirSync(join(app, "temporary"));
    const env = { STRETTO_PACKAGES: `${NAMED.STRETTO_PACKAGES},whole-comon`, TMPDIR: join(app, "temporary") };
    assert.deepEqual(namesIn((await run(app, [...REGISTER, "inherit.js"], env)).stderr), ["whole-comon"]);
    assert.deepEqual(namesIn((await run(app, ["alone.js"], env)).stderr), ["whole-comon"]);
    assert.deepEqual(namesIn((await run(app, [...REGISTER, "directive.js"], NAMED)).stderr), project.PACKAGES);
  });

  test("warnings, code frames and mapped stack traces reach the user", async (t) => {
    const app = createApp(t, { "required.cjs": 'require("./throws.js");' });
    const stderr = (file) => stderrOf(app, [...REGISTER, file]);
    assert.match(await stderr("warns.js"), project.WARNING);
    assert.match(await stderr("broken.js"), project.CODE_FRAME);
    assert.match(await stderr("throws.js"), project.MAPPED_STACK);
    assert.match(await stderr("required.cjs"), project.MAPPED_STACK);
  });
}

for (const runtime of NODES) describe(runtime, { skip: skipWithout(runtime) }, () => testNode(runtime));

test("a process that is killed has been warned of a package that is not installed, and of no other", async (t) => {
  const app = createApp(t, { "server.js": "setTimeout(() => process.kill(process.pid), 2100);" });
  const { stderr } = await project.node(app, [...REGISTER, "server.js"], {
    STRETTO_PACKAGES: "whole-common,whole-comon",
  });
  assert.deepEqual(namesIn(stderr), ["whole-comon"]);
});

test("STRETTO_DEVELOPMENT has an error's stack show its suspended callers", async (t) => {
  const app = createApp(t, { "suspended.js": project.SUSPENDED });
  const callers = (env) => project.printed(app, [...REGISTER, "suspended.js"], env);
  assert.deepEqual([await callers(), await callers({ STRETTO_DEVELOPMENT: "1" })], [false, true]);
});

test("a bad setting is refused, by its name", async (t) => {
  const stderr = async (env) => (await project.node(createApp(t), [...REGISTER, "main.js"], env)).stderr;
  assert.match(await stderr({ STRETTO_PACKAGES: "./lib" }), /STRETTO_PACKAGES must name packages/);
  assert.match(await stderr({ STRETTO_DEVELOPMENT: "maybe" }), /STRETTO_DEVELOPMENT must be 1 or 0/);
});

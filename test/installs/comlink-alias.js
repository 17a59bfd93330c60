// An app and a published library that import comlink, built by each tool with the alias that the manual gives.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { build } from "esbuild";
import webpack from "webpack";
import { inChromium, visit, visitFolder } from "./browser.js";
import { addFixture, node, printed, serve, tool } from "./kit.js";

const alias = { comlink: "stretto/comlink" };

const EXPECTED = {
  greetings: ["Hello, Ada", "Hello, Grace"],
  interrupted: "InterruptError",
  terminated: "StrettoError WORKER_FAILED",
  hasOneCopy: true,
};

export function testComlinkAlias(project) {
  /** comlink is installed too, as it would be, so the alias has to win over it. */
  function addApp(name) {
    const app = addFixture(project, "comlink", `comlink-${name}`);
    for (const each of ["comlink", "comsync", "sync-message"])
      cpSync(tool(each), join(app, "node_modules", each), { recursive: true });
    return app;
  }

  async function checkBuild(app) {
    cpSync(join(app, "index.html"), join(app, "dist/index.html"), { force: false });
    assert.deepEqual(await visitFolder(join(app, "dist")), EXPECTED);
  }

  test("the alias for comlink in esbuild", inChromium, async () => {
    const app = addApp("esbuild");
    const entryPoints = ["main.js", "worker.js"];
    await build({ absWorkingDir: app, entryPoints, outdir: "dist", bundle: true, format: "esm", alias });
    await checkBuild(app);
  });

  test("the alias for comlink in webpack", inChromium, async () => {
    const app = addApp("webpack");
    const output = { path: join(app, "dist"), publicPath: "/" };
    const stats = await promisify(webpack)({
      mode: "production",
      context: app,
      entry: "./main.js",
      output,
      resolve: { alias },
    });
    assert.deepEqual([...stats.compilation.errors, ...stats.compilation.warnings], []);
    await checkBuild(app);
  });

  test("the alias for comlink in Vite's build", inChromium, async () => {
    const app = addApp("vite-build");
    await node(app, tool("vite/bin/vite.js"), "build");
    await checkBuild(app);
  });

  test("the alias for comlink in Vite's dev server", inChromium, async (t) => {
    const { url } = await serve(t, addApp("vite-dev"), tool("vite/bin/vite.js"), "--host", "127.0.0.1", "--port", "0");
    assert.deepEqual(await visit(url), EXPECTED);
  });

  test("require() gives the entry for comlink, and its adapter as a function", async () => {
    assert.deepEqual(await printed(addApp("require"), "required.cjs"), ["function", "function"]);
  });
}

// The warning for a name in `packages` that matches no file.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { nodeResolve } from "@rollup/plugin-node-resolve";
import { build as esbuild } from "esbuild";
import { rollup } from "rollup";
import esbuildPlugin from "stretto/esbuild";
import rollupPlugin from "stretto/rollup";
import vitePlugin from "stretto/vite";
import { createLogger, createServer } from "vite";
import { isInstalled } from "../../dist/compiler/adapters/installed.js";
import { BUILDS } from "./builds.js";
import { createApp, PACKAGES } from "./project.js";

const namesIn = (warnings) => warnings.match(/(?<=")[^"]+(?=" is in the option packages, but )/g) ?? [];

const WITH_TYPO = { packages: [...PACKAGES, "whole-comon"] };

for (const [name, build] of Object.entries(BUILDS)) {
  test(`${name} warns once of a misspelt package`, async (t) => {
    assert.deepEqual(namesIn(await build(createApp(t), "main.js", WITH_TYPO)), ["whole-comon"]);
  });

  // A loader never learns that the build is over.
  if (name === "loader") continue;
  test(`${name} warns of a package that is installed, but not imported`, async (t) => {
    const warnings = await build(createApp(t), "directive.js", { packages: PACKAGES });
    assert.deepEqual(namesIn(warnings), PACKAGES);
    assert.match(warnings, /matched no file of this build/);
  });
}

const PARTS = [
  ["esbuild", { platform: "node" }],
  ["webpack", { target: "node" }],
  ["webpack", { name: "client" }],
  ["loader", {}],
  ["vite", { build: { ssr: "directive.js" } }],
  ["vite", { appType: "custom" }],
  ["vite", { ssr: { noExternal: PACKAGES } }],
];

for (const [name, settings] of PARTS) {
  test(`${name} with ${JSON.stringify(settings)} sees part of an app, and warns only of what is not installed`, async (t) => {
    const warnings = await BUILDS[name](createApp(t), "directive.js", WITH_TYPO, settings);
    assert.deepEqual(namesIn(warnings), ["whole-comon"]);
    assert.match(warnings, /no package of that name is installed/);
  });
}

test("so does Vite's dev server, as it starts", async (t) => {
  const warnings = [];
  const customLogger = { ...createLogger("silent"), warn: (message) => warnings.push(message) };
  const server = { middlewareMode: true, ws: false };
  await (await createServer({ root: createApp(t), customLogger, server, plugins: [vitePlugin(WITH_TYPO)] })).close();
  assert.deepEqual(namesIn(warnings.join()), ["whole-comon"]);
});

for (const name of ["vite", "webpack"]) {
  test(`${name} counts a package that only a worker imports, and one that a worker does not`, async (t) => {
    const app = createApp(t, {
      "page.js": 'import "whole-common"; new Worker(new URL("./worker.js", import.meta.url), { type: "module" });',
      "worker.js": 'import { wholeModule } from "@scope/whole-module"; postMessage(wholeModule(1, {}));',
    });
    assert.equal(await BUILDS[name](app, "page.js", { packages: PACKAGES }), "");
  });
}

test("Rollup counts the files that come from its cache", async (t) => {
  const app = createApp(t, { "main.js": 'export * from "@scope/whole-module";' });
  const options = { packages: ["@scope/whole-module"] };
  const plugins = () => [nodeResolve(), rollupPlugin(options)];
  const { cache } = await rollup({ input: join(app, "main.js"), plugins: plugins() });
  assert.equal(await BUILDS.rollup(app, "main.js", options, { cache, plugins: plugins() }), "");
});

test("a package counts as installed wherever a package manager has put it", (t) => {
  const app = createApp(t, {
    "package-lock.json": '{ "packages": { "node_modules/a": { "dependencies": { "nested": "1" } } } }',
    "pnpm-lock.yaml": "packages:\n  '@scope/stored@1.0.0':\n  dotted.js@1.0.0:\n",
    "yarn.lock": '\n"alias@npm:zipped@1":\n',
  });
  const installed = ["app", "whole-common", "nested", "@scope/stored", "dotted.js", "alias", "zipped"];
  const missing = ["whole", "stored", "neste", "dotted", "dotte..js"];
  assert.deepEqual(
    [...installed, ...missing].filter((name) => isInstalled(name, join(app, "src"))),
    installed,
  );
});

test("esbuild prints the warning, and those of the compiler, unless it is told to be quiet", async (t) => {
  const { mock } = t.mock.method(console, "warn", () => {});
  for (const logLevel of [undefined, "error"]) {
    const plugins = [esbuildPlugin({ packages: ["whole-comon"] })];
    await esbuild({ entryPoints: [join(createApp(t), "warns.js")], write: false, logLevel, plugins });
  }
  assert.equal(mock.callCount(), 2);
  assert.match(mock.calls.map((call) => call.arguments).join(), /runs atomically.*"whole-comon"/);
});

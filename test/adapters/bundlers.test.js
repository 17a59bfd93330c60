import assert from "node:assert/strict";
import { basename, join } from "node:path";
import { describe, test } from "node:test";
import esbuildPlugin from "stretto/esbuild";
import vitePlugin from "stretto/vite";
import { BUILDS, BUNDLE } from "./builds.js";
import * as project from "./project.js";

const { createApp, EXPECTED, PACKAGES, printed } = project;

for (const [name, build] of Object.entries(BUILDS)) {
  describe(name, () => {
    test("marked functions and named packages are preempted, and nothing else", async (t) => {
      const app = createApp(t);
      assert.equal(await build(app, "main.js", { packages: PACKAGES }), "");
      assert.deepEqual(await printed(app, [BUNDLE]), EXPECTED);
    });

    test("a warning and a code frame reach the user", async (t) => {
      const app = createApp(t);
      assert.match(await build(app, "warns.js"), project.WARNING);
      await assert.rejects(build(app, "broken.js"), ({ message }) => {
        assert.match(message, project.CODE_FRAME);
        return true;
      });
    });

    test("a stack trace names the source's line", async (t) => {
      const app = createApp(t);
      await build(app, "throws.js");
      assert.match((await project.node(app, ["--enable-source-maps", BUNDLE])).stderr, project.MAPPED_STACK);
    });

    if (name === "loader") return;
    test("has a named export too, and refuses bad options", async () => {
      const { stretto, default: plugin } = await import(`stretto/${name}`);
      assert.equal(stretto, plugin);
      const bad = [
        { package: [] },
        { packages: "pako" },
        { packages: ["a/b"] },
        { packages: ["stretto"] },
        { include: 1 },
      ];
      for (const options of bad) assert.throws(() => plugin(options), { code: "BAD_OPTION" });
    });
  });
}

test("include narrows the search for marks, and exclude wins over packages", async (t) => {
  const app = createApp(t);
  await BUILDS.esbuild(app, "main.js", { packages: PACKAGES, include: "**/directive.js", exclude: [/inner\.js$/g] });
  const left = { comment: "atomic", markedPackage: "atomic", wholeCommon: "atomic" };
  assert.deepEqual(await printed(app, [BUNDLE]), { ...EXPECTED, ...left });
});

for (const name of ["esbuild", "vite"]) {
  test(`${name} keeps a comment's mark in TypeScript`, async (t) => {
    const typed = project.counter("typed").replace("(n, other)", "(n: number, other: { steps: number })");
    const app = createApp(t, {
      "functions.js": 'export * from "./typed.ts";',
      "typed.ts": `/** @preempt */ export ${typed}`,
    });
    await BUILDS[name](app, "main.js");
    assert.deepEqual(await printed(app, [BUNDLE]), { typed: "preempted" });
  });
}

test("esbuild keeps its own loaders, and may leave the runtime external", async (t) => {
  const app = createApp(t, { "functions.js": `export ${project.counter("jsx", project.MARK)}\n(() => <b />);` });
  await BUILDS.esbuild(app, "main.js", {}, { loader: { ".js": "jsx" }, packages: "external" });
  assert.deepEqual(await printed(app, [BUNDLE]), { jsx: "preempted" });
});

test("esbuild leaves to other plugins their own modules, and a file that only gets a warning", async (t) => {
  const app = createApp(t, { "main.js": 'import "./warns.js"; import "text:./directive.js";' });
  const loaded = [];
  const other = {
    name: "other",
    setup(build) {
      build.onResolve({ filter: /^text:/ }, ({ path }) => ({ path: join(app, path.slice(5)), namespace: "text" }));
      build.onLoad({ filter: /(warns|directive)\.js$/ }, ({ path }) => {
        loaded.push(basename(path));
        return { contents: "" };
      });
    },
  };
  assert.match(await BUILDS.esbuild(app, "main.js", {}, { plugins: [esbuildPlugin(), other] }), project.WARNING);
  assert.deepEqual(loaded.sort(), ["directive.js", "warns.js"]);
});

test("a mark in a component's script gets a warning, and one in its markup does not", async (t) => {
  const components = {
    "a.svelte": `<p>Text</p>\n<script lang="ts">\nfunction f() { ${project.MARK} }\n</script>`,
    "b.vue": "<script setup>\n/**\n * @preempt\n */\nfunction f() {}\n</script>",
    "c.astro": "---\n'use preempt'\n---\n<p>Text</p>",
    "d.svelte": `<script>const text = "use preempt";</script>\n<pre>{ ${project.MARK} }</pre>`,
  };
  const imports = Object.keys(components).map((name) => `import "./${name}";`);
  const app = createApp(t, { ...components, "main.js": `${imports.join("")} console.log(1);` });
  const framework = {
    name: "framework",
    enforce: "pre",
    transform: (_, id) => (id.endsWith(".js") ? null : { code: "", map: null }),
  };
  const warnings = await BUILDS.vite(app, "main.js", {}, { plugins: [framework, vitePlugin()] });
  assert.deepEqual(warnings.match(/\w\.\w+:\d+(?=: This mark has no effect)/g).sort(), [
    "a.svelte:3",
    "b.vue:3",
    "c.astro:2",
  ]);
});

// What `require("stretto")` gives to each kind of loader.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { build } from "esbuild";
import webpack from "webpack";
import { printed } from "./kit.js";

export const RUNTIME_ENTRIES = ["stretto", "stretto/shared", "stretto/scheduler", "stretto/comlink"];

/** Makes Node's `require` like Jest's: it cannot load an ES module, and lacks the condition `module-sync`. */
export const WITHOUT_REQUIRE_ESM = "--no-experimental-require-module";

const ADAPTERS = ["esm/node-adapter", "esm/node-adapter.mjs", "umd/node-adapter", "umd/node-adapter.js"];

/** For each entry: the file that is required, its names, and whether their values are those that are imported. */
const COMPARE = `const compare = async (entry) => {
    const [required, imported] = [require(entry), await import(entry)];
    const names = Object.keys(imported);
    return {
      file: require.resolve(entry).split(".").pop(),
      hasSameNames: String(Object.keys(required).sort()) === String(names),
      hasSameValues: names.every((name) => required[name] === imported[name]),
    };
  };
  Promise.all(${JSON.stringify([...RUNTIME_ENTRIES, "stretto/comlink/dist/umd/comlink.js"])}.map(compare))
    .then((all) => console.log(JSON.stringify(all)));`;

export function testCommonJs(project) {
  test("Node's require() gives the very modules that are imported", async () => {
    const expected = { file: "js", hasSameNames: true, hasSameValues: true };
    assert.deepEqual(await printed(project, "-e", COMPARE), Array(5).fill(expected));
  });

  test("a require() that cannot load them gives CommonJS with the same names", async () => {
    const all = await printed(project, WITHOUT_REQUIRE_ESM, "-e", COMPARE);
    assert.deepEqual(
      all.map(({ file, hasSameNames }) => [file, hasSameNames]),
      Array(5).fill(["cjs", true]),
    );
    const types = `${JSON.stringify(ADAPTERS)}.map((path) => typeof require("stretto/comlink/dist/" + path))`;
    const found = await printed(project, WITHOUT_REQUIRE_ESM, "-p", `JSON.stringify(${types})`);
    assert.deepEqual(found, Array(4).fill("function"));
  });

  test("the conditions of Jest's jsdom give the full build, as CommonJS", async () => {
    const { create } = createRequire(import.meta.resolve("webpack"))("enhanced-resolve");
    const find = promisify(create({ conditionNames: ["browser", "require"] }));
    for (const entry of RUNTIME_ENTRIES) {
      assert.equal(
        await find(project, entry),
        join(project, "node_modules/stretto/dist", entry.replace("stretto", ""), "index.cjs"),
      );
    }
  });

  test("a bundler for browsers gives require() the browser's ES modules, as it does import", async () => {
    const entry = join(project, "required.cjs");
    writeFileSync(entry, RUNTIME_ENTRIES.map((name) => `console.log(require("${name}"));`).join(""));
    const { metafile } = await build({ entryPoints: [entry], bundle: true, write: false, metafile: true });
    const { compilation } = await promisify(webpack)({
      mode: "production",
      context: project,
      entry,
      output: { path: join(project, "required") },
      optimization: { minimize: false },
    });
    for (const paths of [Object.keys(metafile.inputs), [...compilation.modules].map(({ resource }) => resource)]) {
      const files = paths.filter((path) => /stretto\/dist\//.test(path));
      assert.ok(files.length >= RUNTIME_ENTRIES.length);
      for (const file of files) assert.match(file, /dist\/browser\/.*\.js$/);
    }
  });
}

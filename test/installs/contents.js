// What the tarball holds, and what the tools that check packages say of it.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { test } from "node:test";
import { packageOf } from "../../scripts/layers.js";
import { NOTICES } from "../../scripts/outputs.js";
import { parse, specifierOf, walk } from "../../scripts/syntax.js";
import { RUNTIME_ENTRIES } from "./commonjs.js";
import { node, readText, tool } from "./kit.js";

/** Files to plant before packing, as if an earlier build had made them. */
export const LEFTOVERS = [
  "dist/core/old.js",
  "dist/core/old.d.ts",
  "dist/lab/assets/old.js",
  "dist/examples/old/main.js",
];

const BUNDLES = ["dist/lab/assets/", "dist/examples/", "dist/lab/libraries/"];

/** It catches a package that was bundled by mistake. */
const MOST_BYTES = 2_500_000;

/** With Stretto itself. */
const MOST_PACKAGES = 20;

export function testContents(project, tarball, { files, size }) {
  const installed = join(project, "node_modules/stretto");
  const manifest = JSON.parse(readText(installed, "package.json"));
  const paths = files.map(({ path }) => path);

  test("the tarball holds the present build, with its licence, and no more", () => {
    assert.deepEqual(paths.filter((path) => !path.startsWith("dist/")).sort(), [
      "LICENSE",
      "README.md",
      "package.json",
    ]);
    const isStray = (path) => LEFTOVERS.includes(path) || !/\.(c?js|js\.map|d\.c?ts|css|html|txt)$/.test(path);
    assert.deepEqual(paths.filter((path) => path.startsWith("dist/")).filter(isStray), []);
    assert.equal(files.find(({ path }) => path === manifest.bin.stretto).mode & 0o111, 0o111);
    assert.ok(size < MOST_BYTES, `It takes ${size} bytes.`);
  });

  test("its modules import only each other and the dependencies, and need every dependency", () => {
    const packages = new Set();
    for (const path of paths.filter((one) => /\.[jt]s$/.test(one) && !BUNDLES.some((at) => one.startsWith(at)))) {
      walk(parse(path, readText(installed, path)).program, (syntax) => {
        const specifier = specifierOf(syntax);
        if (!specifier || /^(node:|stretto\b)/.test(specifier)) return;
        if (!specifier.startsWith(".")) return void packages.add(packageOf(specifier));
        const target = posix.join(posix.dirname(path), specifier);
        assert.ok(
          paths.includes(path.endsWith(".ts") ? target.replace(/\.[jt]s$/, ".d.ts") : target),
          `${path}: ${target}`,
        );
      });
    }
    assert.deepEqual([...packages].sort(), Object.keys(manifest.dependencies).sort());
  });

  test("it has each bundle's source map, and of the runtime's single files only those that the tools import", () => {
    const runtime = paths.filter((path) => /^dist\/(?!cli\/|compiler\/|examples\/|lab\/).*\.js$/.test(path));
    const bundles = ["dist/browser", "dist"].flatMap((folder) =>
      ["common", "index", "scheduler/compiled", "scheduler/frames", "scheduler/index", "shared/index"].map(
        (name) => `${folder}/${name}.js`,
      ),
    );
    bundles.push("dist/browser/comlink/index.js", "dist/comlink/index.js", "dist/comlink/node-adapter.js");
    assert.deepEqual(runtime.sort(), [...bundles, "dist/core/errors.js", "dist/core/options.js"].sort());
    assert.deepEqual(paths.filter((path) => path.endsWith(".map")).sort(), bundles.map((path) => `${path}.map`).sort());
  });

  test("installing it runs no script, and brings no build tool", () => {
    const { packages } = JSON.parse(readText(project, "package-lock.json"));
    assert.deepEqual(
      Object.keys(packages).filter((path) => packages[path].hasInstallScript),
      [],
    );
    // npm counts `prepare` too, for a package that is not from a registry.
    assert.equal(manifest.scripts.prepare, undefined);
    const tools = ["vite", "rollup", "esbuild", "webpack", "typescript"];
    assert.deepEqual(
      tools.filter((name) => existsSync(join(project, "node_modules", name))),
      [],
    );
  });

  test(`it brings at most ${MOST_PACKAGES} packages`, () => {
    const found = Object.keys(JSON.parse(readText(project, "node_modules/.package-lock.json")).packages);
    assert.ok(found.includes("node_modules/stretto") && found.length <= MOST_PACKAGES, found.join("\n"));
  });

  test("each package inside a bundle has its licence beside it", () => {
    for (const folder of BUNDLES) {
      const notices = readText(installed, folder, NOTICES);
      const code = paths.filter((path) => path.startsWith(folder)).map((path) => readText(installed, path));
      // esbuild heads the code of each file with its path.
      const sources = code.join("\n").matchAll(/^\/\/ (?:.*\/)?node_modules\/(.*)/gm);
      const names = new Set([...sources].map(([, path]) => packageOf(path)));
      assert.notEqual(names.size, 0);
      for (const name of names) assert.match(notices, new RegExp(`^${name} \\d.*\\n\\n[^]{0,20000}?copyright`, "im"));
    }
    // It is inside a file of d3-array.
    assert.match(readText(installed, BUNDLES[0], NOTICES), /^internmap \d/m);
  });

  test("publint has nothing to say, not even a suggestion", async () => {
    const { stdout } = await node(project, tool(".bin/publint"), "run", tarball, "--strict");
    assert.match(stdout, /All good!/);
  });

  const attw = (...args) => node(project, tool(".bin/attw"), tarball, "--no-definitely-typed", ...args);

  test("attw finds no problem in the runtime's entries, by any resolution", async () => {
    const entries = [...RUNTIME_ENTRIES, "stretto/comlink/dist/umd/node-adapter"];
    const { stdout } = await attw("--entrypoints", ...entries.map((entry) => entry.replace("stretto", ".")));
    assert.match(stdout, /No problems found.*stretto\/scheduler/s);
  });

  // The entries for build tools are ES modules only.
  test("nor in any entry, by its ESM-only profile", async () => {
    assert.match((await attw("--profile", "esm-only")).stdout, /stretto\/vite/);
  });
}

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { importCircles, layerFaults, packagesFor } from "../../scripts/layers.js";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");

const paths = readdirSync(new URL("../../src", import.meta.url), { recursive: true })
  .filter((path) => /\.[jt]s$/.test(path))
  .map((path) => path.replaceAll("\\", "/"));

test("the source keeps to its layers", () => {
  const manifest = JSON.parse(read("package.json"));
  assert.ok(paths.includes("index.ts"));
  const faults = paths.flatMap((path) => layerFaults(path, read(`src/${path}`), packagesFor(path, manifest)));
  assert.deepEqual(faults, []);
});

const sources = Object.fromEntries(paths.map((path) => [path, read(`src/${path}`)]));

test("the runtime has no circle of imports", () => {
  assert.deepEqual(importCircles(sources), []);
});

test("one type import that is planted in the real source makes a circle", () => {
  const planted = `import type { Session } from "./session.ts";\n${sources["link/status.ts"]}`;
  assert.match(importCircles({ ...sources, "link/status.ts": planted }).join(), /status\.ts -> link\/session\.ts/);
});

test("a circle is found whatever kind of import closes it, and in every runtime folder", () => {
  const closers = [
    'import "../a.ts";',
    'import type { A } from "../a.ts";',
    'import { type A } from "../a.ts";',
    'type A = import("../a.ts").A;',
    'export * from "../a.ts";',
    'export type { A } from "../a.ts";',
    'const load = () => import("../a.ts");',
  ];
  for (const folder of ["core", "codec", "transport", "shared", "link", "pool", "scheduler"]) {
    const [a, b, c] = ["a.ts", "b.ts", "deep/c.ts"].map((name) => `${folder}/${name}`);
    for (const closer of closers) {
      const files = { [a]: 'import "./b.ts";', [b]: 'import "./deep/c.ts";', [c]: closer };
      assert.deepEqual(importCircles(files), [[a, b, c, a].join(" -> ")], closer);
    }
  }
  assert.deepEqual(importCircles({ "core/a.ts": 'import "./a.ts";' }), ["core/a.ts -> core/a.ts"]);
});

test("two ways to one file are no circle, and the tools may have circles", () => {
  const files = {
    "link/a.ts": 'import "./b.ts"; import "./c.ts";',
    "link/b.ts": 'import "./c.ts";',
    "link/c.ts": "",
    "lab/a.ts": 'import "./b.ts";',
    "lab/b.ts": 'import "./a.ts";',
  };
  assert.deepEqual(importCircles(files), []);
});

test("only a file that is shipped only in a bundle may import a development dependency", () => {
  const manifest = { files: ["dist", "!dist/lab/page/**"], dependencies: { a: "1" }, devDependencies: { b: "1" } };
  assert.deepEqual(packagesFor("lab/page/one.ts", manifest), ["a", "b"]);
  assert.deepEqual(packagesFor("lab/libraries/b.ts", manifest), ["a", "b"]);
  assert.deepEqual(packagesFor("lab/run/one.ts", manifest), ["a"]);
});

test("each kind of breach is found", () => {
  const breaches = [
    ["codec/a.ts", 'import { a } from "../link/a.ts";', /codec may not import link\/a.ts/],
    ["core/a.ts", 'import type { A } from "../codec/a.ts";', /core may not import codec/],
    ["core/a.ts", 'type A = import("../codec/a.ts").A;', /core may not import codec/],
    ["link/deep/a.ts", 'export * from "../../scheduler/index.ts";', /link may not import scheduler/],
    ["shared/a.ts", 'const load = () => import("../link/a.ts");', /shared may not import link/],
    ["protocol.ts", 'import "./core/a.ts";', /protocol.ts may not import core/],
    ["codec/a.ts", 'import "../protocol.ts";', /codec may not import protocol.ts/],
    ["scheduler/a.ts", 'import "../protocol.ts";', /scheduler may not import protocol.ts/],
    ["lab/a.ts", 'import "../link/a.ts";', /lab may not import link/],
    ["lab/a.ts", 'import "../../bench/a.ts";', /lab may not import \.\.\/bench/],
    ["lab/a.ts", 'import "comlink";', /not a dependency/],
    ["link/a.ts", 'import "declared";', /runtime may not import declared/],
    ["link/a.ts", 'import "node:fs";', /runtime may not import node:fs/],
    ["link/a.ts", "const load = (name) => import(name);", /computed import/],
    ["codec/a.ts", '\n(0, eval)("1");', /a.ts:2: .* eval/],
    ["codec/a.ts", 'new Function("");', /Function constructor/],
    ["codec/a.ts", 'globalThis.Function("");', /Function constructor/],
    ["pool/a.ts", "new Worker(URL.createObjectURL(blob));", /blob:/],
    ["pool/a.ts", "new Worker(`blob:x`);", /blob:/],
    ["index.ts", "if (a) await b;", /top-level await/],
    ["index.ts", "for await (const a of b);", /top-level await/],
    ["misc/a.ts", "", /no layer/],
  ];
  for (const [path, text, fault] of breaches) assert.match(layerFaults(path, text, ["declared"]).join(), fault, text);
});

test("what the design allows is let through", () => {
  const allowed = [
    ...["transport", "link", "pool"].map((folder) => [`${folder}/a.ts`, 'import "../protocol.ts";']),
    ["link/a.ts", 'import "../shared/ring.ts"; import "./b.ts"; import type { Worker } from "node:worker_threads";'],
    ["core/a.ts", "const wait = async () => await a; let f: Function; // eval"],
    ["lab/a.ts", 'import "../index.ts"; import "stretto/shared"; import "node:fs"; import "declared/part"; await a;'],
  ];
  for (const [path, text] of allowed) assert.deepEqual(layerFaults(path, text, ["declared"]), []);
});

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { transformSync } from "esbuild";
import { transform } from "stretto/compiler";
import { compile, createEagerScheduler, load } from "./kit.js";
import { compare } from "./random/compare.js";
import { generate } from "./random/program.js";

const runtime = import.meta.resolve("stretto/scheduler");
const folder = mkdtempSync(join(tmpdir(), "stretto-compiler-"));
after(() => rmSync(folder, { recursive: true }));

const SPIN = "function spin(n) { for (let i = 0; i < 20; i++); return n; }";

/** Compiles an ES module into the folder, with its source map, and gives its path. */
function write(filename, source) {
  const { code, map } = transform(source, { filename, runtime });
  const mapUrl = `data:application/json;base64,${Buffer.from(JSON.stringify(map)).toString("base64")}`;
  writeFileSync(join(folder, filename), `${code}\n//# source${"MappingURL"}=${mapUrl}`);
  return join(folder, filename);
}
const importNew = (filename, source) => import(pathToFileURL(write(filename, source)));

/** Runs a function that calls `spin` under a job, and checks that it was suspended there. */
async function preempted(fn, ...args) {
  const { scheduler, turns } = createEagerScheduler();
  const result = await scheduler.run(fn, args, { budget: 1 });
  assert(turns() > 10, `${turns()} turns`);
  return result;
}

describe("marks", () => {
  test("a file with none comes back untouched, even if it cannot be parsed", () => {
    for (const source of ["", "for (;;) f();", "not JavaScript", 'f("use preempt"); // @preemptive', "'use preempt'"]) {
      assert.deepEqual(compile(source), { code: source, map: null, warnings: [] });
    }
  });

  test("compiled code is not compiled again", () => {
    const { code } = compile(SPIN, { all: true });
    assert.notEqual(code, SPIN);
    assert.equal(compile(code, { all: true }).code, code);
  });

  test("an unmarked function beside a marked one stays as written", () => {
    assert(compile(`${SPIN}\nfunction f() { "use preempt"; spin(); }`).code.includes(SPIN));
  });

  const LOOP = "{ for (let i = 0; i < 30; i++); return 1; }";
  for (const source of [
    `/** @preempt */ function f() ${LOOP} exports.f = f;`,
    `// @preempt\nconst f = () => ${LOOP}; exports.f = f;`,
    `/** Adds.\n * @preempt\n */\nexports.f = function () ${LOOP};`,
    `module.exports = { /** @preempt */ f() ${LOOP} };`,
    `/** @preempt */ class A { static f() ${LOOP} } exports.f = A.f;`,
    `function make() { "use preempt"; return () => ${LOOP}; } exports.f = make();`,
    `#!/usr/bin/env node\n"use strict"\n"use preempt"\nexports.f = () => ${LOOP}`,
  ]) {
    test(JSON.stringify(source.slice(0, 40)), async () => {
      assert.equal(await preempted(load(compile(source).code.replace(/^#!.*/, "")).f), 1);
    });
  }

  for (const [reason, member] of [
    [/array pattern/, '*m() { "use preempt"; [a = yield] = b; }'],
    [/yields in finally/, 'async *m() { "use preempt"; try {} finally { yield; } }'],
    [/accessor/, 'get m() { "use preempt"; }'],
    [/accessor/, 'set m(x) { "use preempt"; }'],
    [/may not call super/, 'constructor() { "use preempt"; if (a) super(); }'],
    [/eval/, 'm() { "use preempt"; eval("1"); }'],
    [/decorator/, '@bound m() { "use preempt"; }'],
  ]) {
    test(`a mark on ${member.split("{")[0]}gives a warning`, () => {
      const source = `class A extends B {\n  ${member}\n}`;
      const { code, warnings } = compile(source);
      assert.equal(code, source);
      assert.equal(warnings.length, 1);
      assert.match(warnings[0].reason, reason);
      assert.match(warnings[0].message, /^case\.js:2:\d+: .*runs atomically/);
      assert.deepEqual(compile(source.replace('"use preempt";', ""), { all: true }).warnings, []);
    });
  }

  for (const [name, source] of Object.entries({
    "an overload": `/** @preempt */ export function f(n: number): 1; export function f(n?: 1): 1; export function f() ${LOOP}`,
    "a later overload": `export function f(n: number): 1; /** @preempt */ export function f(n?: 1): 1; export function f() ${LOOP}`,
    "a method's overload": `class A { /** @preempt */ static f(): 1; static f() ${LOOP} } export const { f } = A;`,
    "an accessor field": `class A { /** @preempt */ static accessor f = () => ${LOOP} } export const { f } = A;`,
  })) {
    test(`a comment before ${name} marks the function`, async () => {
      const { code, warnings } = transform(source, { filename: "a.ts" });
      assert.deepEqual(warnings, []);
      assert.equal(
        await preempted(load(transformSync(code, { loader: "ts", format: "cjs", target: "es2022" }).code).f),
        1,
      );
    });
  }

  for (const source of [
    "\n/** @preempt */ const f = memo(() => 1);",
    "\n/** @preempt */ const api = { f() {} };",
    "\n/** @preempt */ declare function f(): void;",
    "abstract class A {\n/** @preempt */ abstract f(): void; }",
    "function f() {}\n// @preempt",
    'import "a";\n"use preempt"; function f() {}',
    'function f() { let a;\n"use preempt"; }',
    'function f() { {\n"use preempt"; } }',
    "function f() {\n`use preempt`; }",
  ]) {
    test(`a mark that marks nothing gives a warning: ${JSON.stringify(source)}`, () => {
      const { warnings } = transform(source, { filename: "a.ts" });
      assert.deepEqual(
        warnings.map(({ message }) => message.slice(0, 34)),
        ["a.ts:2:1: This mark has no effect:"],
      );
    });
  }

  test("a mark on a function with with gives a warning", () => {
    assert.match(compile('function f() { "use preempt"; with (a) b(); }').warnings[0].reason, /uses with/);
  });
});

test("functions keep their name and length, and gain no property", () => {
  const source = `function a(x, y) { b(x); } const b = (x, y = 1, z) => a(x), c = function ({ x }, [y], ...z) { b(); };
    let d; d ??= async (x) => a(x); const o = { e(x) { a(); }, f: () => a(), ["g" + 1](x, y) { a(); } };
    class H { static i(x) { a(); } #j(x) { a(); } k = (x) => a(); j = this.#j; }
    exports.all = [a, b, c, d, ...Object.values(o), H, H.i, ...Object.values(new H())];`;
  const look = (code) =>
    load(code).all.map((fn) => [
      fn.name,
      fn.length,
      fn.constructor,
      Reflect.ownKeys(fn).filter((key) => !/^(arguments|caller)$/.test(key)),
    ]);
  assert.deepEqual(look(compile(source, { all: true }).code), look(source));
});

describe("ES modules", () => {
  const defaults = {
    "function (x) { return spin(x); }": "default",
    "async function(x) { return spin(x); }": "default",
    "function named(x) { return spin(x); }": "named",
    "(x) => spin(x)": "default",
    "(function (x) { return spin(x); });": "default",
    "class { static m(x) { return spin(x); } }": "default",
  };
  Object.entries(defaults).forEach(([text, name], i) => {
    test(`export default ${text}`, async () => {
      const exported = (await importNew(`default${i}.mjs`, `"use preempt"\nexport default ${text}\n${SPIN}`)).default;
      assert.equal(exported.name, name);
      assert.equal(await preempted(exported.m ?? exported, 3), 3);
    });
  });

  test("the chain holds through live bindings, namespaces and a cycle", async () => {
    write(
      "b.mjs",
      `"use preempt"; import first, { ${"spin"} } from "./a.mjs"; export const early = first(1);
      export function f(x) { return spin(x); } export function swap() { f = (x) => spin(-x); }`,
    );
    const { main } = await importNew(
      "a.mjs",
      `"use preempt"; import * as b from "./b.mjs"; import { f, swap } from "./b.mjs"; export ${SPIN}
      export default function (x) { return spin(x); } export const main = () => [b.early, f(2), swap(), f(2), b.f(3)];`,
    );
    assert.deepEqual(await preempted(main), [1, 2, undefined, -2, -3]);
  });

  test("the name and contents of a file decide how it gets the runtime", () => {
    const how = (filename, text) =>
      /import \{|require\("stretto/.exec(transform(SPIN + text, { filename, all: true }).code)[0];
    assert.equal(how("a.js", "export {};"), "import {");
    assert.equal(how("a.mjs", ""), "import {");
    assert.equal(how("a.js", "module.exports = spin;"), 'require("stretto');
    assert.equal(how("a.cjs", ""), 'require("stretto');
  });
});

test("TypeScript keeps its types and its meaning", async () => {
  const source = `"use preempt"; ${SPIN}
    interface Shape { area(): number }
    enum Unit { One = 1 }
    namespace Space { export function twice(x: number): number { return spin(x) * 2; } }
    abstract class Base<T> implements Shape {
      declare tag: string;
      constructor(protected readonly side: number) {}
      abstract area(): number;
      scaled(by: number): number;
      scaled(this: Base<T>, by?: number): number { return this.area() * by!; }
    }
    class Ruler extends Array<number> {
      marks: number = 1;
      constructor(private readonly step: number = 2) { super(); for (let i = 0; i < 3; i++) this.marks += spin(this.step); }
    }
    class Square extends Base<string> { public override area(): number { return spin(this.side) ** 2; } }
    function pick<T,>({ a }: { a: T }, [b]: T[] = [a], ...rest: T[]): T[] { return spin([a, b, ...rest]); }
    const same = <T,>(x: T): T => spin(x), optional = (x?: number) => spin(x);
    export function main(n: number = 2): unknown[] {
      type Local = Array<number>;
      let total: number = 0, late!: string;
      const list: Local = [1, 2] as Local;
      for (const x of list) { const y: number = same<number>(x); (total as number) += (spin as any)(y)!; }
      late = (<any>spin)("s") satisfies string;
      try { spin(null)!.a; } catch (error: unknown) { total!++; }
      const square: Square | undefined = new Square(n);
      return [total, late, square?.scaled!(3), square!.scaled(1), (square as any).area(), Space.twice(Unit.One), pick({ a: 1 }), optional(), inner(), new Ruler().marks, (undefined as any)?.f!.bind(1)];
      function inner(): number { enum E { A = spin(4) } return spin(E.A); }
    }`;
  const run = (code) => load(transformSync(code, { loader: "ts", format: "cjs" }).code).main;
  const { code } = transform(source, { filename: "a.ts" });
  assert.deepEqual(await preempted(run(code)), run(source)());
  for (const type of [
    "interface Shape {",
    "total: number",
    "(this: Base<T>, by?: number): number",
    "): T[]",
    "as Local",
  ]) {
    assert(code.includes(type), type);
  }
});

for (const filename of ["a.jsx", "a.tsx"]) {
  test(`JSX in ${filename} stays, and can be suspended in`, async () => {
    const source = `"use preempt"; ${SPIN}
      export function main(items) {
        const Row = ({ x }) => <li>{spin(x)}</li>;
        return <ul id={spin("a")} {...spin({ b: 1 })} on={() => spin(1)}>it's {items.map((x) => Row({ x }))}<Row /></ul>;
      }`;
    const h = (tag, props, ...children) => [tag.name ?? tag, Object.keys(props ?? {}), children];
    const run = (code) => load(transformSync(code, { loader: "tsx", format: "cjs", jsxFactory: "h" }).code, { h }).main;
    const { code } = transform(source, { filename });
    assert.match(code, /<ul id=/);
    assert.deepEqual(await preempted(run(code), [1, 2]), run(source)([1, 2]));
  });
}

test("stack traces name the user's lines, before and after a suspension", () => {
  const file = write(
    "trace.mjs",
    `import { createScheduler } from "${runtime}";
    function fail(n) {
      "use preempt";
      for (let i = 0; i < n; i++);
      throw new Error("here");
    }
    const tool = { use(n) {
      "use preempt";
      try { return 1 +
        fail(n); } finally {}
    } };
    function main(n) {
      "use preempt";
      return tool.use(n);
    }
    const report = ({ stack }) => console.log(stack.match(/(?<=trace.mjs:)\\d+/g).slice(0, 4).join());
    try { main(0); } catch (error) { report(error); }
    await createScheduler({ slice: 0 }).run(main, [50], { budget: 1 }).catch(report);`,
  );
  const [plain, resumed] = execFileSync(process.execPath, ["--enable-source-maps", file], { encoding: "utf8" }).split(
    "\n",
  );
  assert.equal(plain, "5,10,14,17");
  assert.match(resumed, /^5\b/);
});

test("what bundlers and TypeScript look for stays as it is written", () => {
  const kept = [
    'new Worker(new URL("./w.js", import.meta.url), { type: "module" })',
    'context.audioWorklet.addModule(new URL("./p.js", import.meta.url))',
    'new URL("./a.png", import.meta.url)',
  ];
  const source = `function f(context) { g(${kept}); } class A extends B { constructor(private a: 1) { super(() => g()); } }`;
  for (const development of [false, true]) {
    const { code } = transform(source, { filename: "a.ts", all: true, development });
    for (const text of kept) assert(code.includes(text), text);
    assert.match(code, /[{;]\s*super\(/);
  }
});

test("a syntax error has a code frame", () => {
  assert.throws(() => compile('"use preempt";\nlet a = 1;\nlet b = (a +;\n'), {
    name: "SyntaxError",
    message: /^case\.js:3:13: .*\n\n.*\n {2}2 \| let a = 1;\n> 3 \| let b = \(a \+;\n {4}\| {13}\^/,
  });
});

describe("output grows linearly with", () => {
  const nest = (open, close) => (n) => `${open.repeat(n)}f(x)${close.repeat(n)}`;
  const bodies = {
    length: (n) => "x = f(x) + f(x);".repeat(n),
    "variables and calls": (n) => Array.from({ length: n }, (_, i) => `let v${i} = f(x);`).join(""),
    "nested loops": nest("for (let i of x) { let y = f(i);", "}"),
    "nested functions": nest("f(x); return function (x) {", "}"),
    "nested methods": nest("f(x); return { m() { super.m();", "} }"),
    "nested try blocks": nest("try { f(x); } catch (e) {", "}"),
    "nested finally blocks": nest("try { f(x); } finally {", "}"),
    "nested switches": nest("switch (f(x)) { case 1: f(x); default:", "}"),
    "nested for…in loops": nest("for (const k in x) { f(k);", "}"),
    "nested callbacks": nest("x.map((x) => ", ")"),
    "nested generators": nest("f(x); return function* (x) { for (const y of x) yield f(y);", "}"),
    "nested calls": nest("x.m(f(x), ", ")"),
    "nested conditions": nest("f(x) ? f(x) && x : ", ""),
    "nested assignments": nest("x[f(x)] ||= ", ""),
    "nested targets": nest("(function () { ", " }).a += f(x)"),
    "optional chains": nest("", "?.m(f(x))"),
  };
  for (const [name, body] of Object.entries(bodies)) {
    test(name, () => {
      const [short, long] = [8, 16].map((n) => compile(`function g(x) { ${body(n)} }`, { all: true }).code.length);
      assert(long < 2.2 * short, `${short}, then ${long}`);
      const huge = compile(`function g(x) { ${body(128)} }`, { all: true }).code;
      assert(huge.length < 9 * long, `${long}, then ${huge.length}`);
      new Function(huge);
    });
  }
});

test("minified input compiles, and minified output works", async () => {
  const minify = (code) => transformSync(code, { minifyWhitespace: true }).code;
  for (let seed = 1; seed <= 30; seed++) {
    const program = generate(seed);
    const source = minify(program.source);
    const { difference } = await compare({ ...program, source }, minify(compile(source, { all: true }).code));
    assert.equal(difference, undefined, `Seed ${seed}: ${difference}`);
  }
  const { code } = compile(
    `${SPIN} class A { #m(x) { return spin(x); } m(x) { try { return [x].map((y) => this.#m(y)); } finally {} } }
    exports.main = async (x) => new A().m(await x);`,
    { all: true },
  );
  assert.deepEqual(await preempted(load(transformSync(code, { minify: true, format: "cjs" }).code).main, 4), [4]);
});

// What `stretto/loader` and the webpack plugin have in common, and the loader's own part.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { parseSync } from "oxc-parser";
import { transform } from "stretto/compiler";
import { BUILDS, BUNDLE } from "./builds.js";
import { counter, createApp, EXPECTED, MAPPED_STACK, MARK, node, PACKAGES, printed } from "./project.js";

/** A loader that removes types with esbuild, and passes a source map on. */
const STRIP_TYPES = `const { transformSync } = require(${JSON.stringify(createRequire(import.meta.url).resolve("esbuild"))});
  module.exports = function (source) {
    const { code, map } = transformSync(source, { loader: "tsx", sourcemap: true, sourcefile: this.resourcePath });
    this.callback(null, code, map);
  };`;

/** The settings for Stretto beside other rules. Stretto's runs after those that are `pre`, and before the others. */
function withRules(name, ...rules) {
  const own = name === "loader" ? [{ enforce: "pre", loader: "stretto/loader" }] : [];
  return { module: { rules: [...own, ...rules] } };
}

for (const name of ["webpack", "loader"]) {
  test(`${name} passes a module that has no file`, async (t) => {
    const app = createApp(t, {
      "makes.cjs": 'module.exports = () => "export default 1";',
      "main.js": `import made from "./makes.cjs?for=a.js!";
        import inline from "data:text/javascript,export default 2//a.js";
        console.log(made + inline);`,
    });
    assert.equal(await BUILDS[name](app, "main.js", {}, withRules(name)), "");
    assert.equal(await printed(app, [BUNDLE]), 3);
  });

  test(`${name} leaves the bytes of a video that is named like TypeScript`, async (t) => {
    const app = createApp(t, { "main.js": 'console.log(new URL("./video.ts", import.meta.url));' });
    const bytes = Buffer.from([0x47, 0xff, 0xfe, 0x80]);
    writeFileSync(join(app, "video.ts"), bytes);
    await BUILDS[name](
      app,
      "main.js",
      {},
      withRules(name, { dependency: "url", generator: { filename: "video" }, type: "asset/resource" }),
    );
    assert.deepEqual(readFileSync(join(app, "out/video")), bytes);
  });

  test(`${name} compiles TypeScript and JSX for the next loader`, async (t) => {
    const typed = counter("typed").replace("(n, other)", "(n: number, other: { steps: number })");
    const app = createApp(t, {
      "strip.cjs": STRIP_TYPES,
      "functions.js": 'export * from "./typed.tsx";',
      "typed.tsx": `/** @preempt */ export ${typed}\n(() => <b />);`,
    });
    await BUILDS[name](app, "main.js", {}, withRules(name, { test: /\.tsx$/, loader: "./strip.cjs" }));
    assert.deepEqual(await printed(app, [BUNDLE]), { typed: "preempted" });
  });

  test(`${name} follows the source map of an earlier loader`, async (t) => {
    const app = createApp(t, { "strip.cjs": STRIP_TYPES });
    await BUILDS[name](
      app,
      "throws.js",
      {},
      withRules(name, { test: /throws/, enforce: "pre", loader: "./strip.cjs" }),
    );
    assert.match(readFileSync(join(app, BUNDLE), "utf8"), /\$rt\b|__runtime2/);
    assert.match((await node(app, ["--enable-source-maps", BUNDLE])).stderr, MAPPED_STACK);
  });
}

test("the webpack plugin gives no false warning from the cache, and compiles anew when its options change", async (t) => {
  const app = createApp(t);
  const cache = { type: "filesystem", cacheDirectory: join(app, "cache") };
  for (const packages of [[PACKAGES[0]], PACKAGES, PACKAGES])
    assert.equal(await BUILDS.webpack(app, "main.js", { packages }, { cache }), "");
  assert.deepEqual(await printed(app, [BUNDLE]), EXPECTED);
});

test("the loader refuses a bad option, by its name", async (t) => {
  await assert.rejects(BUILDS.loader(createApp(t), "main.js", { isolation: true }), /Unknown option "isolation"/);
  // This is what JSON makes of a regular expression.
  await assert.rejects(BUILDS.loader(createApp(t), "main.js", { include: {} }), /include must be a glob/);
});

test("the loader can be required, and keeps a framework's directives first", () => {
  const { default: loader } = createRequire(import.meta.url)("stretto/loader");
  const directivesAfter = (source) => {
    let code;
    const callback = (error, result) => (code = error ?? result);
    loader.call({ resourcePath: join(process.cwd(), "a.js"), getOptions: () => ({}), callback }, source);
    assert.match(code, /__runtime2/);
    return parseSync("a.js", code).program.body.flatMap(({ directive }) => directive ?? []);
  };
  for (const directive of ["use client", "use server"]) {
    const starts = [
      `"${directive}"; ${MARK}`,
      `${MARK} "${directive}";`,
      `// A comment\n'use preempt'\n'${directive}'`,
    ];
    for (const start of starts) assert.deepEqual(directivesAfter(`${start}\nexport ${counter("f")}`), [directive]);
    assert.deepEqual(directivesAfter(`"${directive}"\nexport ${counter("f", MARK)}`), [directive]);
  }
});

test("a function that a framework lifts out of its scope is left as it is, with a warning if it has a mark", () => {
  for (const directive of ["use server", "use cache", "use cache: private"]) {
    const action = (mark) => `async function action() { "${directive}"; ${mark} for (;;) await step(); }`;
    const inMarkedFile = transform(`${MARK} export function page() { ${action("")} return run(action); }`, {
      filename: "a.js",
    });
    assert.match(inMarkedFile.code, /__runtime2/);
    assert.ok(inMarkedFile.code.includes(action("")));
    assert.deepEqual(inMarkedFile.warnings, []);
    const [{ reason }] = transform(action(MARK), { filename: "a.js" }).warnings;
    assert.equal(reason, `a framework rewrites it, for its "${directive}"`);
  }
});

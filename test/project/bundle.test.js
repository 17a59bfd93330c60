// The shipped bundles: the names that they shorten, what they share, their source maps, and what an app can drop.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { SourceMap } from "node:module";
import { posix } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { decode } from "@jridgewell/sourcemap-codec";
import { build } from "esbuild";
import * as main from "stretto";
import * as scheduler from "stretto/scheduler";
import * as shared from "stretto/shared";
import { INTERNAL_NAMES } from "../../scripts/internal-names.js";
import { parse, walk } from "../../scripts/syntax.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const read = (path) => readFileSync(`${ROOT}/${path}`, "utf8");
const sourcesIn = (...folders) =>
  folders.flatMap((folder) => readdirSync(`${ROOT}/src/${folder}`).map((name) => `src/${folder}/${name}`));

/** The names that `pick` finds among the nodes of a TypeScript text. */
function namesIn(text, pick) {
  const names = new Set();
  walk(parse("file.ts", text).program, (node, ancestors) => {
    for (const name of [pick(node, ancestors) ?? []].flat()) names.add(name);
  });
  return [...names];
}

/** The name of a property that a node reads, writes or declares, with no quotes. */
function propertyName(node) {
  const key = node.type === "MemberExpression" ? node.property : node.key;
  return key?.type === "Identifier" && !node.computed ? key.name : undefined;
}

const stringIn = (node) => (node?.type === "TemplateLiteral" ? node.quasis[0].value.cooked : node?.value);

/** The functions that take the name of a property. */
const TAKES_KEY = /^(hasOwn|hasOwnProperty|defineProperty|getOwnPropertyDescriptor|patch|intercept|hasGlobal)$/;

/** A string that a node uses as a key. The bundler leaves those as they are, so they would miss a shortened name. */
function quotedKey(node) {
  if (node.type === "MemberExpression") return stringIn(node.property);
  if (node.type === "BinaryExpression" && node.operator === "in") return stringIn(node.left);
  if (node.type !== "CallExpression") return stringIn(node.key);
  const { callee } = node;
  const takesKey = callee.object?.name === "Reflect" || TAKES_KEY.test((callee.property ?? callee).name);
  return takesKey ? node.arguments.map(stringIn) : undefined;
}

/** The members in a snapshot of api/, which is not quite TypeScript. A parameter that starts a line counts too. */
function membersOf(snapshot) {
  const members = snapshot.matchAll(/(?:^ +|[{;] *)(?:(?:readonly|static|get|set) )*(\w+)\??[:(<]/gm);
  return [...members].map(([, name]) => name);
}

const shortened = (names) => names.filter((name) => INTERNAL_NAMES.includes(name));

const shortenedIn = (paths, pick) =>
  paths.flatMap((path) => shortened(namesIn(read(path), pick)).map((name) => `${path}: ${name}`));

test("no shortened name is a member of the public API", () => {
  const members = membersOf(read("api/stretto.txt"));
  for (const known of ["queuedBytes", "force", "syncWith", "map"]) assert.ok(members.includes(known), known);
  assert.deepEqual(shortened(members), []);
});

test("nor a field of a message", () => {
  assert.ok(namesIn(read("src/protocol.ts"), propertyName).includes("replyTo"));
  assert.deepEqual(shortenedIn(["src/protocol.ts"], propertyName), []);
});

test("nor a property in core/ or shared/, whose objects other bundles see", () => {
  assert.deepEqual(shortenedIn(sourcesIn("core", "shared"), propertyName), []);
});

test("nor a property of the state that copies of the package share", () => {
  const paths = ["codec/marks", "link/remote-state", "link/release", "link/disposal"].map((name) => `src/${name}.ts`);
  assert.deepEqual(shortenedIn(paths, propertyName), []);
});

test("nor a key in quotes", () => {
  assert.deepEqual(shortenedIn(sourcesIn("core", "shared", "codec", "transport", "link", "pool"), quotedKey), []);
});

test("each kind of use of a name is found", () => {
  const properties = [
    "a.name;",
    "a?.name();",
    "({ name });",
    "const { name: b } = a;",
    "class A { name = 1; }",
    "class A { get name() {} }",
    "interface A { name?: number }",
    "type A = { name(): void };",
  ];
  for (const text of properties) assert.deepEqual(namesIn(text, propertyName), ["name"], text);
  const keys = [
    'a["name"];',
    "a[`name`];",
    '"name" in a;',
    '({ "name": 1 });',
    'Object.hasOwn(a, "name");',
    'Reflect.get(a, "name");',
    'patch(a, "name", b);',
  ];
  for (const text of keys) assert.ok(namesIn(text, quotedKey).includes("name"), text);
  const others = 'a[name]; log("name"); class A { #name = 1; }';
  for (const pick of [propertyName, quotedKey]) assert.ok(!namesIn(others, pick).includes("name"));
  assert.deepEqual(shortened(["length", INTERNAL_NAMES[0]]), [INTERNAL_NAMES[0]]);
});

test("the entries share the very same classes and functions", async (t) => {
  assert.equal(typeof main.StrettoError, "function");
  assert.equal(shared.StrettoError, main.StrettoError);
  assert.equal(scheduler.StrettoError, main.StrettoError);
  assert.equal(scheduler.currentJob, main.currentJob);

  const { port1, port2 } = new MessageChannel();
  const ends = [main.connect(port1), main.connect(port2, { expose: { echo: (value) => value } })];
  t.after(() => Promise.all(ends.map((end) => end.close())));
  assert.equal(Object.getPrototypeOf(await ends[0].call.echo(new shared.Mutex())), shared.Mutex.prototype);
});

/** The bundles that have code. That of `stretto/shared` only re-exports, and so has no map. */
const BUNDLES = ["dist/index.js", "dist/common.js", "dist/scheduler/index.js"];

/** The source files of a bundle's map, by their paths in the repository. */
const mappedSources = (path, map) => map.sources.map((source) => posix.join(posix.dirname(path), source));

test("no source file is in two bundles", () => {
  const sources = BUNDLES.flatMap((path) => mappedSources(path, JSON.parse(read(`${path}.map`))));
  assert.ok(sources.includes("src/core/errors.ts"));
  assert.deepEqual(
    sources.filter((source, index) => sources.indexOf(source) !== index),
    [],
  );
});

for (const path of BUNDLES) {
  test(`the map of ${path} holds the TypeScript, and leads to each function in it`, () => {
    const code = read(path);
    const payload = JSON.parse(read(`${path}.map`));
    assert.ok(code.trimEnd().endsWith(`//# sourceMappingURL=${posix.basename(path)}.map`));
    // The tarball has no src/, so the map must carry the text.
    assert.deepEqual(payload.sourcesContent, mappedSources(path, payload).map(read));

    const map = new SourceMap(payload);
    let functions = 0;
    code.split("\n").forEach((line, index) => {
      // The bundler adds a number to a name that two files have.
      const [, keyword, name] = /^((?:async )?function\*? )([A-Za-z]+)/.exec(line) ?? [];
      if (!name) return;
      const { originalSource, originalLine } = map.findEntry(index, keyword.length);
      const original = payload.sourcesContent[payload.sources.indexOf(originalSource)].split("\n")[originalLine];
      assert.match(originalSource, /\.ts$/);
      assert.ok(original.includes(name), `${name} leads to: ${original}`);
      functions++;
    });
    assert.notEqual(functions, 0);
  });
}

test("a stack trace leads to the TypeScript", () => {
  const args = ["--enable-source-maps", "--input-type=module", "-e", 'import { connect } from "stretto"; connect({});'];
  const { stderr } = spawnSync(process.execPath, args, { cwd: ROOT, encoding: "utf8" });
  assert.match(stderr, /at connect \(.*src[\\/]link[\\/]link\.ts:\d+/);
});

/** The source files that have code in an app which imports one name. */
async function sourcesInApp(name) {
  const { outputFiles } = await build({
    stdin: { contents: `export { ${name} } from "stretto";`, resolveDir: ROOT },
    bundle: true,
    minify: true,
    format: "esm",
    sourcemap: "external",
    outfile: "app.js",
    write: false,
  });
  const { sources, mappings } = JSON.parse(outputFiles.find(({ path }) => path.endsWith(".map")).text);
  const used = decode(mappings).flatMap((segments) => segments.map(([, source]) => sources[source]));
  return [...new Set(used)];
}

test("an app that imports only connect leaves the pool out", async () => {
  const inPool = (sources) => sources.filter((source) => /src\/pool\//.test(source));
  assert.notEqual(inPool(await sourcesInApp("createPool")).length, 0);
  assert.deepEqual(inPool(await sourcesInApp("connect")), []);
});

test("each exported class has the name that it is exported by", () => {
  const classes = Object.entries({ ...main, ...scheduler, ...shared }).filter(([name]) => /^[A-Z][a-z]/.test(name));
  assert(classes.length > 5);
  for (const [name, Class] of classes) assert.equal(Class.name, name);
});

test("an entry can be loaded a second time, as a dev server does", async () => {
  assert.equal((await import(`${import.meta.resolve("stretto/shared")}?again`)).Ring, shared.Ring);
});

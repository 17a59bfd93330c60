// The runtime's stand-ins for built-in methods do what those do.
import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { runInNewContext } from "node:vm";
import { buildSync } from "esbuild";
import fc from "fast-check";
import { compile, createEagerScheduler, load } from "./kit.js";

const SEEDED = { seed: 13, numRuns: 300 };

/** Gives a function that runs `main` plain, and compiled as a job with each of some budgets, and checks that all agree. */
function comparing(main, globals) {
  const source = `"use preempt"; function slow(x) { for (let i = 0; i < 2; i++); return x; } exports.main = ${main};`;
  const [plain, compiled] = [source, compile(source).code].map((code) => load(code, globals).main);
  return async (...args) => {
    const expected = plain(...args);
    for (const budget of [1, 50, 4000]) {
      assert.deepEqual(await createEagerScheduler().scheduler.run(compiled, args, { budget }), expected);
    }
    return expected;
  };
}

test("sort is stable, at any length, and puts undefined and holes last", async () => {
  const sort = comparing(`(keys) => {
    const list = keys.map((key, at) => (key < 0 ? undefined : { key, at }));
    list.length += 2;
    return [list.toSorted((a, b) => slow(a.key) - b.key), list.slice().sort((a, b) => b.key - a.key)];
  }`);
  const keys = fc.array(fc.integer({ min: -1, max: 20 }), { maxLength: 300, size: "max" });
  await fc.assert(
    fc.asyncProperty(keys, async (list) => void (await sort(list))),
    { ...SEEDED, numRuns: 25 },
  );
  await sort(Array.from({ length: 200 }, (_, i) => i));
});

test("replace and replaceAll find the same matches, and leave lastIndex the same", async () => {
  const replace = comparing(`(text, source, flags, method) => {
    const pattern = flags === null ? source : Object.assign(new RegExp(source, flags), { lastIndex: 1 });
    const seen = [];
    try {
      seen.push(text[method === "replace" ? "valueOf" : "toString"]());
      const callback = (...args) => { seen.push(args, pattern.lastIndex); return slow("$&" + seen.length); };
      seen.push(method === "replace" ? text.replace(pattern, callback) : text.replaceAll(pattern, callback));
    } catch (error) { seen.push(error.name); }
    return [seen, pattern.lastIndex];
  }`);
  const text = fc.array(fc.constantFrom("a", "b", "\n", "😀"), { maxLength: 6 }).map((parts) => parts.join(""));
  const source = fc.constantFrom("", "a", "ab", "a*", "(a)|(b)", "(a)(b)?(a)?", "(?<x>.)", "^|$", "(?=b)");
  const flags = fc.constantFrom(null, "", "g", "y", "gy", "gu", "gm", "gv");
  const method = fc.constantFrom("replace", "replaceAll");
  await fc.assert(
    fc.asyncProperty(text, source, flags, method, async (...args) => void (await replace(...args))),
    SEEDED,
  );
});

test("long lists with holes go through each method, whether or not the callback can suspend", async () => {
  for (const wrap of ["", "slow"]) {
    const methods = ["forEach", "map", "filter", "some", "find", "findIndex"].map(
      (name) => `list.${name}((x, i) => ${wrap}(x + i > 1300))`,
    );
    await comparing(`() => {
      const list = Array.from({ length: 700 }, (_, i) => i);
      delete list[0], delete list[255];
      return [${methods}, list.every((x) => ${wrap}(x < 699)), list.reduce((a, b) => ${wrap}(a + b)), list.reduce((a, b, i) => ${wrap}(a + i), 5)];
    }`)();
  }
});

test("a species is asked for once, and gets its items defined, not set", async () => {
  const seen = await comparing(`() => {
    const seen = [];
    class Odd extends Array { set 0(x) { seen.push("set"); } }
    const list = Object.defineProperty([1, 2], "constructor", { get: () => seen.push("get") && Odd });
    for (const made of [list.map(slow), list.filter(slow), list.flatMap(slow)]) seen.push(made instanceof Odd, made[0]);
    return seen;
  }`)();
  assert.deepEqual(seen, ["get", "get", "get", true, 1, true, 1, true, 1]);
});

test("another realm's Array is no species", async () => {
  const main =
    "() => [Array.prototype.map.call(foreign, slow), Array.prototype.filter.call(foreign, slow)].map((made) => made instanceof Array)";
  assert.deepEqual(await comparing(main, { foreign: runInNewContext("[1]") })(), [true, true]);
});

test("a bundle that is not in strict mode gives the same errors", async () => {
  const { code } = compile(`"use preempt";
    const attempts = [() => Object.freeze([2, 1]).sort((a, b) => Number(a) - b), () => Array.prototype.map.call(null, (x) => x),
      () => "a".replace(Object.freeze(/a/g), (x) => x), () => String.prototype.replace.call(undefined, "a", (x) => x)];
    const main = () => attempts.map((attempt) => { try { return attempt(); } catch (error) { return error.name; } });
    exports.results = Promise.all([main(), require("stretto/scheduler").createScheduler().run(main)]);`);
  const stdin = { contents: code, resolveDir: fileURLToPath(new URL(".", import.meta.url)) };
  const [{ text }] = buildSync({ stdin, bundle: true, format: "cjs", write: false }).outputFiles;
  const { results } = load(text.replaceAll('"use strict";', ""));
  assert.deepEqual(await results, Array(2).fill(Array(4).fill("TypeError")));
});

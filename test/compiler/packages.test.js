import assert from "node:assert/strict";
import buffer from "node:buffer";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import { buildSync } from "esbuild";
import { compile, createEagerScheduler, load } from "./kit.js";

const { resolve } = createRequire(import.meta.url);
const text = readFileSync(resolve("acorn"), "utf8").slice(20_000, 26_000);
const program = readFileSync(new URL("random/statements.js", import.meta.url), "utf8");

/** What to do with each package, as `lib`. */
const USES = {
  pako: `const packed = lib.gzip(text, { level: 9 });
    try { lib.inflate(packed.slice(5)); } catch (error) { return [packed, lib.ungzip(packed), String(error)]; }`,
  acorn: `const options = { ecmaVersion: "latest", sourceType: "module", locations: true };
    try { lib.parse("let a; let a", options); } catch (error) { return [JSON.stringify(lib.parse(program, options)), error.message]; }`,
  "aes-js": `const key = Array.from({ length: 32 }, (_, i) => i), bytes = lib.utils.utf8.toBytes(text).slice(0, 1024);
    const cbc = () => new lib.ModeOfOperation.cbc(key, key.slice(16)), secret = cbc().encrypt(bytes);
    return [secret, cbc().decrypt(secret), new lib.ModeOfOperation.ctr(key).encrypt(bytes)];`,
  diff: `const other = text.replaceAll("this", "that"), patch = lib.createPatch("a", text, other);
    return [lib.diffWords(text.slice(0, 2000), other.slice(0, 2000)), patch, lib.applyPatch(text, patch)];`,
  "fuse.js": `const lines = text.split("\\n").map((line) => ({ line }));
    return new lib(lines, { keys: ["line"], includeScore: true, includeMatches: true }).search("retrun optoins");`,
  marked: `return lib.marked.parse("# A *b*\\n\\n- [c](/d) & e\\n\\n| f |\\n| - |\\n| g |\\n\\n".repeat(8) + text.slice(0, 500));`,
  yaml: `const written = lib.stringify({ lines: text.split("\\n").slice(0, 30), a: [{ b: 1 }] }); return [written, lib.parse(written)];`,
  terser: `return lib.minify_sync(program.slice(0, program.indexOf("function loop("))).code;`,
};

for (const [name, use] of Object.entries(USES)) {
  // Compiling terser twice would take too long.
  for (const minify of name === "terser" ? [true] : [false, true]) {
    test(`${name}${minify ? ", minified," : ""} gives the same results when compiled whole and preempted`, async () => {
      const bundle = buildSync({
        entryPoints: [resolve(name)],
        bundle: true,
        format: "cjs",
        platform: "node",
        write: false,
        minify,
      });
      const source = bundle.outputFiles[0].text;
      const main = `exports.main = () => { ${use} };`;
      const build = (convert) =>
        load(convert(main), { lib: load(convert(source), {}, { process, buffer }), text, program }).main;
      const expected = build((code) => code)();
      assert(expected.length > 0);

      const compiled = build((code) => compile(code, { all: true }).code);
      assert.deepEqual(compiled(), expected);
      for (const budget of minify ? [20] : [1, 150]) {
        const { scheduler, turns } = createEagerScheduler();
        assert.deepEqual(await scheduler.run(compiled, [], { budget }), expected);
        assert(turns() > 1000 / budget, `${turns()} turns`);
      }
    });
  }
}

test("two jobs in marked, which keeps state in its module, give the right output if they share a key", async () => {
  const [{ text: source }] = buildSync({
    entryPoints: [resolve("marked")],
    bundle: true,
    format: "cjs",
    write: false,
  }).outputFiles;
  const pages = ["a", "b"].map((word) =>
    `[${word}] *${word.repeat(3)}* ~~${word}~~ \`*\` _${word} ${word}_\n\n[${word}]: /${word}\n\n`.repeat(5),
  );
  const expected = pages.map((page) => load(source).marked.parse(page));
  const { marked } = load(compile(source, { all: true }).code);
  const render = (key) => {
    const { scheduler } = createEagerScheduler();
    return Promise.all(pages.map((page, i) => scheduler.run(marked.parse, [page], { budget: 3 + i, key })));
  };
  assert.deepEqual(await render(marked), expected);
  assert.notDeepEqual(await render(undefined).catch(String), expected, "With no key they garble each other.");
});

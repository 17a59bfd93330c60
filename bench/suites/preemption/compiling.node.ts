// How the compiler's time and output grow. For Node only, and so a bundle of its own.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { buildSync, transformSync } from "esbuild";
import { transform } from "../../../src/compiler/index.ts";
import { measureBlocks, realClock } from "../../../src/lab/measure/index.ts";
import { wholeRuns } from "../../../src/lab/suites/preemption/slowdown.ts";
import { type Amount, type Findings, type Timed, timed } from "../cases.ts";

const SIZED = "pako acorn aes-js diff fuse.js terser marked yaml highlight.js/lib/core immutable".split(" ");

const GROWTH = 4;

/** Linear growth may pass `GROWTH` by these factors: for caches and the collector, and for longer names. */
const ALLOWANCE = { time: 1.5, size: 1.1 };

const compile = (source: string): string => transform(source, { filename: "input.cjs", all: true }).code;

/** Functions in loops in functions. */
function nested(depth: number): string {
  return `${"f(function (list) { for (const x of list) { ".repeat(depth)}f(x);${" } });".repeat(depth)}`;
}

async function growthOf(name: string, make: (scale: number) => string): Promise<[Timed[], Amount[]]> {
  const sources = [make(GROWTH), make(1)];
  const outputs = sources.map(compile);
  const names = [`${name} × ${GROWTH}`, name];
  const contenders = sources.map((source, i) => wholeRuns(names[i], () => compile(source), outputs[i]));
  const [large, small] = (await measureBlocks(contenders, { timeBox: 1000 })).variants;
  const timings = [
    timed(large.name, large.blocks),
    timed(small.name, small.blocks, large.blocks, 1 / (GROWTH * ALLOWANCE.time)),
  ];
  const amounts: Amount[] = [
    { name: `${name}, input`, value: sources[1].length, unit: "bytes" },
    { name: `${name}, output`, value: outputs[1].length, unit: "bytes" },
    {
      name: `${names[0]}, output`,
      value: outputs[0].length,
      unit: "bytes",
      limit: outputs[1].length * GROWTH * ALLOWANCE.size,
    },
  ];
  return [timings, amounts];
}

/** How many times as long as its source the output may be, when both are minified. */
const MAX_MINIFIED = 3.5;

/** The minified size of each package's output, which is compiled whole, and of the idioms'. */
function minifiedSizes(): Amount[] {
  const minified = (code: string): number => transformSync(code, { minify: true, format: "esm" }).code.length;
  return [...SIZED, "./bench/suites/preemption/idioms/index.js"].map((name) => {
    const stdin = { contents: `export * as all from "${name}";`, resolveDir: process.cwd() };
    const [{ text }] = buildSync({ stdin, bundle: true, format: "esm", write: false }).outputFiles;
    const [before, after] = [text, transform(text, { filename: "input.mjs", all: true }).code].map(minified);
    const label = `${name.replace(/.*\/(idioms).*|\/lib.*/, "$1")}, minified, ${(after / before).toFixed(2)} times its source`;
    return { name: label, value: after, unit: "bytes", limit: before * MAX_MINIFIED };
  });
}

/** Compiles acorn with a cold compiler, then inputs that grow in length and in depth. */
export async function measureCompiling(): Promise<Findings> {
  const acorn = readFileSync(createRequire(import.meta.url).resolve("acorn"), "utf8");
  const start = realClock.now();
  if (compile(acorn) === acorn) throw new Error("Nothing was compiled.");
  const cold = realClock.now() - start;
  const long = await growthOf("acorn", (scale) => acorn.repeat(scale));
  const deep = await growthOf("nesting", (scale) => nested(20 * scale).repeat(10));
  return {
    timings: [...long[0], ...deep[0]],
    amounts: [
      { name: "acorn, first time", value: cold, unit: "ms", limit: 1000 },
      ...long[1],
      ...deep[1],
      ...minifiedSizes(),
    ],
  };
}

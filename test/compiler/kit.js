// Compiles and runs small CommonJS sources, plain and under a job.
import { transform } from "stretto/compiler";
import { compare } from "./random/compare.js";

export { createEagerScheduler, load } from "./running.js";

/** Compiles a source as CommonJS. */
export function compile(source, options) {
  return transform(source, { filename: "case.js", format: "commonjs", ...options });
}

/** How many functions of some compiled code have each shape. */
export function shapesOf(code) {
  const count = (pattern) => code.match(pattern)?.length ?? 0;
  return { direct: count(/\$save\(|\$rt\.saveList\(/g), generator: count(/\$rt\.(run|start)\(/g) };
}

/** Compiles a program and compares it with itself. Gives what `compare` does, and the count of each shape. */
export async function differ(program) {
  const { code } = compile(program.source);
  return { ...shapesOf(code), ...(await compare(program, code)) };
}

/** A class declaration sends the function that it is in to the generator shape. */
export const IN_A_GENERATOR = "class Forcing {}";

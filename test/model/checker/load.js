// Loads modules of dist/ so that they run on the model's memory, clock and event loop.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { relative } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { createAtomics, running, SharedBuffer, sharing } from "./memory.js";

const DIST = fileURLToPath(new URL("../../../dist/", import.meta.url));

const HOST = {
  "core/platform.js": `
    export * from "./platform.js?shipped";
    export const threads = model.node ? {} : undefined;
    export const canBlock = () => true;
    export const soon = (callback) => model.running.thread.soon(callback);`,
  // Node reaches a checkpoint within the task. A browser may need a new one.
  "core/checkpoint.js": `
    export const createCheckpoint = (callback) => ({
      request: () => (model.node ? model.running.thread.soon(callback) : setTimeout(callback, 0)),
      isNear: model.node,
    });`,
  "core/turn.js": "export const createTurn = (callback) => () => setTimeout(callback, 0);",
};

/**
 * Bundles `entries` into the body of a function that returns their exports.
 *
 * Each of `patches` is `[file, text or RegExp, replacement]` and must match exactly once. `stubs` replaces whole files.
 * Beyond those, the only change is that private fields become public, so that a checkpoint can read them.
 */
export async function bundle(entries, { patches = [], stubs = {} } = {}) {
  const unused = new Set(patches);
  const source = ({ path, suffix }) => {
    const file = relative(DIST, path).replaceAll("\\", "/");
    let contents = (suffix ? undefined : stubs[file]) ?? readFileSync(path, "utf8");
    for (const patch of patches.filter(([name]) => name === file)) {
      const [, from, to] = patch;
      const matches = typeof from === "string" ? contents.split(from) : ["", ...contents.matchAll(RegExp(from, "g"))];
      assert.equal(matches.length - 1, 1, `${from} must occur once in ${file}`);
      contents = contents.replace(from, to);
      unused.delete(patch);
    }
    return { contents: contents.replace(/#(?=[a-z])/g, "$$") };
  };
  const { outputFiles } = await build({
    stdin: { contents: entries.map((entry) => `export * from "./${entry}";`).join("\n"), resolveDir: DIST },
    plugins: [{ name: "model", setup: (hooks) => hooks.onLoad({ filter: /\.js$/ }, source) }],
    bundle: true,
    write: false,
    globalName: "shipped",
    logLevel: "silent",
  });
  assert.deepEqual([...unused], [], "every patch must apply");
  return `"use strict"; ${outputFiles[0].text}; return shipped;`;
}

/** Bundles `entries` as `bundle` does, and returns a function that makes one modelled thread's copy of their exports. */
export async function load(entries, { patches, stubs, waitAsync = true, node = false } = {}) {
  const body = await bundle(entries, { patches, stubs: { ...HOST, ...stubs } });
  const globals = {
    model: { node, running },
    Atomics: createAtomics({ waitAsync }),
    SharedArrayBuffer: SharedBuffer,
    Int32Array: sharing(Int32Array),
    Uint8Array: sharing(Uint8Array),
    Uint16Array: sharing(Uint16Array),
    DataView: sharing(DataView),
    Float32Array: sharing(Float32Array),
    performance: { now: () => running.thread.clock },
    setTimeout: (callback, ms) => running.thread.setTimeout(callback, ms),
    clearTimeout: (timer) => running.thread.clearTimeout(timer),
    // Intervals serve only to keep a process alive.
    setInterval() {},
    clearInterval() {},
  };
  const names = [...Object.keys(globals), "globalThis"];
  const evaluate = new Function(...names, body);
  return () => evaluate(...Object.values(globals), { ...globals });
}

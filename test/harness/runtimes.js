// The engines that run without a page: this Node, and those that test/runtimes installs.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

/** The path of a file of one of the packages of test/runtimes. */
export const installed = (path) => fileURLToPath(new URL(`../runtimes/node_modules/${path}`, import.meta.url));
const { platform, arch } = process;
const exe = platform === "win32" ? ".exe" : "";

/** For each, its program, the arguments that run a script, and those that give it `gc()`. */
const COMMANDS = {
  node: { file: process.execPath, run: [], gc: ["--expose-gc"] },
  node22: { file: installed(`node22-${platform}-${arch}/bin/node`), run: [], gc: ["--expose-gc"] },
  node24: { file: installed(`node-${platform}-${arch}/bin/node`), run: [], gc: ["--expose-gc"] },
  node26: { file: installed(`node26-${platform}-${arch}/bin/node`), run: [], gc: ["--expose-gc"] },
  deno: {
    file: installed(`@deno/${platform}-${arch}${platform === "linux" ? "-glibc" : ""}/deno${exe}`),
    run: ["run", "--allow-all", "--no-remote", "--no-lock", "--node-modules-dir=manual"],
    gc: ["--v8-flags=--expose-gc"],
  },
  bun: {
    file: installed(
      `@oven/bun-${platform.replace("win32", "windows")}-${arch.replace("arm64", "aarch64")}/bin/bun${exe}`,
    ),
    run: ["--no-install"],
    gc: ["--expose-gc"],
  },
};

/** No update checks, no telemetry or crash reports, and no caches outside the checkout. */
const QUIET = {
  DENO_NO_UPDATE_CHECK: "1",
  DENO_DIR: installed(".cache/deno"),
  DO_NOT_TRACK: "1",
  BUN_ENABLE_CRASH_REPORTING: "0",
  BUN_RUNTIME_TRANSPILER_CACHE_PATH: "0",
  NO_COLOR: "1",
};

export const RUNTIMES = Object.keys(COMMANDS);

export const NODES = RUNTIMES.filter((runtime) => runtime.startsWith("node"));

/** The runtimes that have the web's `Worker` as well as that of `node:worker_threads`. */
export const WITH_WEB_WORKERS = ["deno", "bun"];

/** Each runtime with each kind of worker that it has: "threads" or "web". */
export const WORKER_KINDS = RUNTIMES.flatMap((runtime) =>
  (WITH_WEB_WORKERS.includes(runtime) ? ["threads", "web"] : ["threads"]).map((kind) => ({ runtime, kind })),
);

/** The runtime's program. STRETTO_DENO and the like name another. */
const programOf = (runtime) => process.env[`STRETTO_${runtime.toUpperCase()}`] ?? COMMANDS[runtime].file;

/** Why the runtime cannot be started, or false. */
export function missingRuntime(runtime) {
  return (
    !existsSync(programOf(runtime)) && `${runtime} is not installed (npm ci --prefix test/runtimes --ignore-scripts)`
  );
}

/** What to give `spawn` or `execFile` so that the runtime runs `args`: a script and its arguments. */
export function commandFor(runtime, args, { gc = false, env, ...options } = {}) {
  const missing = missingRuntime(runtime);
  if (missing) throw new Error(missing);
  const flags = [...COMMANDS[runtime].run, ...(gc ? COMMANDS[runtime].gc : [])];
  return [programOf(runtime), [...flags, ...args], { ...options, env: { ...process.env, ...QUIET, ...env } }];
}

/** Runs a script (a path or a file URL), which must end by itself and succeed, and gives its `stdout` and `stderr`. */
export function runScript(runtime, script, args = [], options = {}) {
  const path = script instanceof URL ? fileURLToPath(script) : script;
  return promisify(execFile)(...commandFor(runtime, [path, ...args], { timeout: 30_000, ...options }));
}

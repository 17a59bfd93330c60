// Starts an engine on a group of variants. Each runner passes on the suite's events, and rejects if it is cut short.
import { spawn } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";
import { runPage } from "../../dist/lab/launcher/index.js";
import { commandFor } from "./runtimes.js";

const harness = fileURLToPath(new URL(".", import.meta.url));
const root = join(harness, "../..");

const urlPath = (file) => `/${relative(root, file).replaceAll("\\", "/")}`;
const filesIn = (folder, suffix) =>
  (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name.endsWith(suffix))
    .sort()
    .map((name) => join(folder, name));

const caseFiles = (folder) => filesIn(folder, ".cases.js");
const listCases = (folder, toUrl) =>
  caseFiles(folder).map((file) => ({ name: basename(file, ".cases.js"), url: toUrl(file) }));

/** A case has its own time-out. This much silence means that its thread is frozen or gone. */
const silenceLimit = (timeout) => 3 * timeout + 2000;

export function runInRuntime([settings], { folder, timeout }, onEvent) {
  const job = { files: listCases(folder, (file) => pathToFileURL(file).href), timeout };
  const workers = `${pathToFileURL(join(folder, "workers")).href}/`;
  const { engine, removeWaitAsync } = settings;
  // Workers inherit the flags and the variable.
  const preload = removeWaitAsync ? ["--import", pathToFileURL(join(harness, "env.js")).href] : [];
  const child = spawn(
    ...commandFor(engine, [...preload, join(harness, "node-main.js"), JSON.stringify(job)], {
      gc: true,
      env: { STRETTO_TEST_SETTINGS: JSON.stringify({ ...settings, workers }) },
      stdio: ["ignore", "inherit", "pipe", "ipc"],
    }),
  );
  // Deno prints every error of a worker, even one that is handled, so this is shown only if the run is cut short.
  let stderr = "";
  child.stderr.on("data", (text) => {
    if (engine === "deno") stderr = (stderr + text).slice(-2000);
    else process.stderr.write(text);
  });
  return new Promise((resolve, reject) => {
    let finished = false;
    const silence = setTimeout(() => {
      reject(new Error(`${engine} was silent for ${silenceLimit(timeout)} ms.\n${stderr}`.trim()));
      child.kill("SIGKILL");
    }, silenceLimit(timeout));
    child.on("message", (event) => {
      silence.refresh();
      finished = event.status === "finished";
      onEvent(event);
    });
    child.on("error", reject);
    child.on("close", (code, signal) => {
      clearTimeout(silence);
      if (finished) resolve();
      else reject(new Error(`${engine} ended early, with ${signal ?? `code ${code}`}.\n${stderr}`.trim()));
    });
  });
}

/** The page, the cases and the workers of `folder`, as bundles by URL path. */
export async function bundle(folder) {
  const common = {
    bundle: true,
    format: "esm",
    external: ["node:*"],
    outbase: root,
    outdir: root,
    allowOverwrite: true,
    write: false,
    logLevel: "silent",
    // The package's `sideEffects: false` does not hold for its tests.
    ignoreAnnotations: true,
  };
  const builds = await Promise.all([
    build({ ...common, entryPoints: [join(harness, "page-main.js"), ...caseFiles(folder)], splitting: true }),
    build({ ...common, entryPoints: filesIn(join(folder, "workers"), ".js"), inject: [join(harness, "env.js")] }),
  ]);
  const outputs = builds.flatMap(({ outputFiles }) => outputFiles);
  return Object.fromEntries(outputs.map(({ path, contents }) => [urlPath(path), contents]));
}

export function runInBrowser(variants, { folder, timeout, bundles }, onEvent) {
  const [{ engine, isolated, shared }] = variants;
  const workers = `${urlPath(join(folder, "workers"))}/`;
  return runPage({
    browser: engine,
    entry: urlPath(join(harness, "page-main.js")),
    files: bundles,
    isolated,
    sharedMemory: shared,
    args: engine === "chromium" ? ["--js-flags=--expose-gc"] : [],
    input: {
      variants: variants.map((settings) => ({ ...settings, workers })),
      job: { files: listCases(folder, urlPath), timeout },
    },
    onMessage: onEvent,
    timeout: Math.max(silenceLimit(timeout), 60_000),
  });
}

// Runs each snippet that says what it prints, as in `console.log(1 + 2); // 3`: in Chromium if it starts a web worker,
// and otherwise in Node.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";
import { build } from "esbuild";
import { chromium } from "playwright-core";
import { findBrowser } from "../../dist/lab/launcher/index.js";
import { startServer } from "../../dist/lab/server/index.js";
import { skipWithout } from "../harness/browsers.js";
import { PAGES } from "./markdown.js";
import { createProject, snippetsOf, write } from "./snippets.js";

const PATIENCE = 60_000;

const promisedBy = ({ own }) =>
  own.flatMap(({ code }) => [...code.matchAll(/console\.log\(.*; \/\/ (.+)/g)].map((match) => match[1]));

const asJs = (name) => name.replace(/\.ts$/, ".js");

let browser;
after(async () => (await browser)?.close());

async function runInNode(folder, names, entry, isMarked) {
  const sources = names.filter((name) => name.endsWith(".ts"));
  await build({ absWorkingDir: folder, entryPoints: sources, outdir: "." });
  const args = [...(isMarked ? ["--import", "stretto/register"] : []), asJs(entry)];
  const options = { cwd: folder, timeout: PATIENCE, env: { ...process.env, FORCE_COLOR: "0" } };
  const { stdout } = await promisify(execFile)(process.execPath, args, options);
  return stdout.trimEnd().split("\n");
}

/** Serves each file's bundle under the name of its source, as a dev server does, and waits for `count` lines. */
async function runInChromium(t, folder, names, entry, count) {
  const options = { absWorkingDir: folder, entryPoints: names, outdir: ".", bundle: true, format: "esm", write: false };
  const { outputFiles } = await build(options);
  const bundleOf = (name) => outputFiles.find(({ path }) => path.endsWith(asJs(name))).text;
  const bundles = ({ path }) =>
    names.includes(path.slice(1)) ? { type: "text/javascript", body: bundleOf(path.slice(1)) } : undefined;
  const files = { "/index.html": `<link rel="icon" href="data:,"><script type="module" src="${entry}"></script>` };
  const server = await startServer({ routes: [bundles], files });
  t.after(() => server.close());

  browser ??= chromium.launch({ executablePath: findBrowser("chromium") });
  const page = await (await browser).newPage();
  t.after(() => page.close());
  return new Promise((resolve, reject) => {
    const lines = [];
    page.on("pageerror", reject);
    page.on("console", (message) => lines.push(message.text()) === count && resolve(lines));
    page.goto(`${server.origin}/index.html`).catch(reject);
  });
}

test("the README's first example says what it prints, and so is run", () => {
  assert.notEqual(promisedBy(snippetsOf("README.md")[0]).length, 0);
});

for (const snippet of PAGES.flatMap((path) => snippetsOf(path))) {
  const promised = promisedBy(snippet);
  if (promised.length === 0) continue;
  const { name: entry, code, path, line } = snippet.own.find(({ name }) => name.startsWith("main.")) ?? snippet.own[0];
  const isWeb = /new (Shared)?Worker\(/.test(code) && !code.includes("node:worker_threads");

  test(`${path}:${line} prints what it says`, {
    skip: isWeb && skipWithout("chromium"),
    timeout: PATIENCE,
  }, async (t) => {
    const folder = createProject(t);
    for (const file of snippet.all) write(join(folder, file.name), file.code);
    const names = snippet.all.map(({ name }) => name);
    const printed = isWeb
      ? await runInChromium(t, folder, names, entry, promised.length)
      : await runInNode(folder, names, entry, code.includes('"use preempt"'));
    assert.deepEqual(printed, promised);
  });
}

// comlink's own tests and ours, in each browser. The entry is served at the URLs from which they import comlink.
import { join } from "node:path";
import { test } from "node:test";
import { buildSync } from "esbuild";
import { runPage } from "../../dist/lab/launcher/index.js";
import { skipWithout } from "../harness/browsers.js";
import { BROWSER_TESTS, COMLINK, checkOutcomes, ROOT, SKIPPED } from "./suites.js";

/** It posts comlink's private messages to set `Object.prototype.foo`. We neither read those, nor let a peer do that. */
const CANNOT_PASS = "Comlink origin filtering accepts messages from matching origin";

function bundleEntry(options) {
  const stdin = { contents: 'export * from "stretto/comlink";', resolveDir: ROOT };
  return buildSync({ stdin, bundle: true, write: false, ...options }).outputFiles[0].text;
}

const files = {
  "/base/dist/esm/comlink.mjs": bundleEntry({ format: "esm" }),
  "/base/dist/umd/comlink.js": bundleEntry({ format: "iife", globalName: "Comlink" }),
};

const roots = {
  "/base/tests": join(COMLINK, "tests"),
  "/ours": join(ROOT, "test/comlink"),
  "/launcher": join(ROOT, "dist/lab/launcher"),
  "/mocha": join(ROOT, "node_modules/mocha"),
  "/chai": join(ROOT, "node_modules/chai"),
};

/** An isolated page can embed a frame of another origin, as a sandboxed one is, only if the frame allows it. */
const routes = [({ response }) => void response.setHeader("Cross-Origin-Resource-Policy", "cross-origin")];

const input = [
  ...["objects", "endpoints", "windows"].map((name) => `/ours/${name}.cases.js`),
  ...BROWSER_TESTS.map((name) => `/base/tests/${name}`),
];

/** Whether each browser's page is isolated. One is not, so that links to workers and ports also run without shared memory. */
const ISOLATED = { chromium: true, firefox: true, webkit: false };

for (const [browser, isolated] of Object.entries(ISOLATED)) {
  test(`comlink's tests and ours in ${browser}`, { skip: skipWithout(browser) }, async (t) => {
    const outcomes = await runPage({ browser, entry: "/ours/fixtures/page.js", routes, files, roots, isolated, input });
    checkOutcomes(t, outcomes, { passed: 53, failed: [CANNOT_PASS], skipped: [SKIPPED] });
  });
}

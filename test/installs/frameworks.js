// The apps in frameworks/. Each installs the tarball beside its framework, gets a copy of frameworks/lib/, and shows on
// its page what came of the calls in there.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { inChromium, visit } from "./browser.js";
import { newFolder, node, run, serve } from "./kit.js";

const VITE = "node_modules/vite/bin/vite.js";
const RSPACK = "node_modules/@rspack/cli/bin/rspack.js";
const ADDRESS = ["--host", "127.0.0.1", "--port", "0"];
const NEXT_ADDRESS = ["--hostname", "127.0.0.1", "--port", "0"];

const EXPECTED = { sum: 103, transport: "shared", squares: [1, 4, 9], pageJob: "preempted", workerJob: "preempted" };

const IN_VITE = {
  expected: EXPECTED,
  ways: {
    dev: { serve: [VITE, ...ADDRESS] },
    "build and preview": { build: [VITE, "build"], serve: [VITE, "preview", ...ADDRESS] },
  },
};

const NEXT_START = ["next.js", "start", ...NEXT_ADDRESS];

/** By folder: what the page must show, and each way to run the app, as arguments for Node. */
const APPS = {
  next: {
    expected: { ...EXPECTED, server: "preempted", action: "12 on the server" },
    ways: {
      "dev with Turbopack": { serve: ["next.js", "dev", ...NEXT_ADDRESS] },
      "build with Turbopack, and start": { build: ["next.js", "build"], serve: NEXT_START },
      "build with webpack, and start": { build: ["next.js", "build", "--webpack"], serve: NEXT_START },
    },
  },
  sveltekit: IN_VITE,
  "vite-react": IN_VITE,
  rspack: { expected: EXPECTED, ways: { dev: { serve: [RSPACK, "dev", ...ADDRESS] } } },
};

/** Runs in the page: the JSON in its `<output>`, once that is there, and each paragraph's text by its id. */
function readPage() {
  const json = document.querySelector("output")?.textContent;
  const paragraphs = [...document.querySelectorAll("p[id]")].map(({ id, textContent }) => [id, textContent]);
  return json && { ...JSON.parse(json), ...Object.fromEntries(paragraphs) };
}

async function installApp(name, app, tarball) {
  cpSync(new URL(`frameworks/${name}`, import.meta.url), app, { recursive: true });
  cpSync(new URL("frameworks/lib", import.meta.url), join(app, "src/lib"), { recursive: true });
  await run(app, "npm", "install", "--include=dev", "--prefer-offline", "--no-audit", "--no-fund", tarball);
}

async function checkWay(t, app, way, expected) {
  const built = way.build ? await node(app, ...way.build) : { stdout: "", stderr: "" };
  const { url, output } = await serve(t, app, ...way.serve);
  assert.deepEqual(await visit(url, readPage), expected);
  assert.doesNotMatch(built.stdout + built.stderr + output(), /\bwarn|\berror\b(?!\.)|reloading|option packages/i);
}

export function testFrameworks(tarball) {
  describe("frameworks", { ...inChromium, concurrency: 2 }, () => {
    for (const [name, { expected, ways }] of Object.entries(APPS)) {
      const app = join(newFolder(), name);
      // This starts now, beside the tests that come first. If it fails, the app's own tests say so.
      const installed = installApp(name, app, tarball);
      installed.catch(() => {});
      // An app's builds write to one folder, so they take turns.
      describe(name, { concurrency: 1 }, () => {
        for (const [title, way] of Object.entries(ways))
          test(`${name}: ${title}`, (t) => installed.then(() => checkWay(t, app, way, expected)));
        // Deleting an app takes seconds, which the tests that follow need not wait for.
        after(() => void rm(app, { recursive: true, force: true }));
      });
    }
  });
}

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { chromium } from "playwright-core";
import stretto from "stretto/vite";
import { build, createServer, preview } from "vite";
import { findBrowser } from "../../dist/lab/launcher/index.js";
import { skipWithout } from "../harness/browsers.js";
import { createApp, EXPECTED, PACKAGES, SUSPENDED } from "./project.js";

const inChromium = { skip: skipWithout("chromium") };
const LOOPBACK = { host: "127.0.0.1", port: 0 };

const IMPORTS = 'import * as functions from "./functions.js"; import { probe } from "./probe.js";';
const PAGE = {
  "index.html": '<script type="module" src="./page.js"></script>',
  "worker.js": `${IMPORTS} probe(functions).then(postMessage);`,
  "page.js": `${IMPORTS}
    const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
    worker.onmessage = async ({ data }) => {
      window.found = { page: await probe(functions), worker: data, isolated: crossOriginIsolated };
    };`,
};

let browser;
after(async () => (await browser)?.close());

const config = (root, options) => ({ root, logLevel: "error", plugins: [stretto(options)] });

async function visit(server) {
  browser ??= chromium.launch({ executablePath: findBrowser("chromium") });
  const page = await (await browser).newPage();
  try {
    const failed = new Promise((_, reject) => page.on("pageerror", reject));
    await page.goto(server.resolvedUrls.local[0]);
    return await (await Promise.race([page.waitForFunction(() => window.found), failed])).jsonValue();
  } finally {
    await page.close();
    await server.close();
  }
}

const inDev = async (app, options) =>
  visit(await (await createServer({ ...config(app, options), server: LOOPBACK })).listen());

test(
  "the dev server compiles sources and pre-bundled packages, anew when the options change",
  inChromium,
  async (t) => {
    const app = createApp(t, PAGE);
    const marked = { ...EXPECTED, wholeModule: "atomic", wholeCommon: "atomic" };
    assert.deepEqual(await inDev(app), { page: marked, worker: marked, isolated: false });
    const found = await inDev(app, { packages: PACKAGES, isolation: true });
    assert.deepEqual(found, { page: EXPECTED, worker: EXPECTED, isolated: true });
  },
);

test("a build compiles the page and its worker, and the preview is isolated", inChromium, async (t) => {
  const app = createApp(t, PAGE);
  const options = { packages: PACKAGES, isolation: true };
  await build(config(app, options));
  const found = await visit(await preview({ ...config(app, options), preview: LOOPBACK }));
  assert.deepEqual(found, { page: EXPECTED, worker: EXPECTED, isolated: true });
});

test(
  "the dev server compiles for development, unless it is told not to, and a build does not",
  inChromium,
  async (t) => {
    const app = createApp(t, {
      "index.html": '<script type="module" src="./suspended.js"></script>',
      "suspended.js": SUSPENDED,
    });
    assert.deepEqual([await inDev(app), await inDev(app, { development: false })], [{ shown: true }, { shown: false }]);
    await build(config(app));
    assert.deepEqual(await visit(await preview({ ...config(app), preview: LOOPBACK })), { shown: false });
  },
);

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

/** Answers a request before Vite does, as a framework renders a page. */
function addRenderer({ middlewares }) {
  middlewares.use((_request, response) => response.end("<!doctype html>"));
}

test("isolation covers the pages of a framework's middleware, in dev and preview", async (t) => {
  const root = createApp(t, { "dist/index.html": "" });
  const framework = { name: "ssr", enforce: "pre", configureServer: addRenderer, configurePreviewServer: addRenderer };
  const settings = () => ({ root, logLevel: "error", plugins: [framework, stretto({ isolation: true })] });
  const dev = await (await createServer({ ...settings(), server: LOOPBACK })).listen();
  t.after(() => dev.close());
  const built = await preview({ ...settings(), preview: LOOPBACK });
  t.after(() => built.close());
  for (const { resolvedUrls } of [dev, built]) {
    const { headers } = await fetch(resolvedUrls.local[0]);
    const sent = ["Opener", "Embedder"].map((name) => headers.get(`Cross-Origin-${name}-Policy`));
    assert.deepEqual(sent, ["same-origin", "require-corp"]);
  }
});

const WORKERS = {
  "index.html": '<script type="module" src="./page.js"></script>',
  "page.js": `import { connect } from "stretto";
    import Awaiting from "./awaits.js?worker";
    import Classic from "./classic.js?worker";
    const workers = {
      byUrl: new Worker(new URL("./awaits.js", import.meta.url), { type: "module" }),
      byImport: new Awaiting(),
      inImport: new Worker(new URL("./imports.js", import.meta.url), { type: "module" }),
      failing: new Worker(new URL("./fails.js", import.meta.url), { type: "module" }),
      classicByUrl: new Worker(new URL("./classic.js", import.meta.url)),
      classicByImport: new Classic(),
    };
    const ask = ([name, worker]) => connect(worker).call.answer().catch(({ code }) => code).then((one) => [name, one]);
    Promise.all(Object.entries(workers).map(ask)).then((answers) => (window.found = Object.fromEntries(answers)));`,
  "awaits.js": `import { expose } from "stretto";
    const { value } = await import("./late.js");
    expose({ answer: () => value + new URL(import.meta.url).protocol });`,
  "imports.js": `import { expose } from "stretto";
    import { value } from "./barrel";
    expose({ answer: () => value });`,
  "barrel.ts": 'export * from "./late.js"; export type Value = string;',
  "late.js": 'export let value; for await (const one of ["late "]) value = one;',
  "fails.js": 'await Promise.reject(new Error("Planned."));',
  // Only a classic worker may call importScripts.
  "classic.js": `import { expose } from "stretto";
    importScripts("/script.js");
    expose({ answer: async () => await self.fromScript });`,
  "public/script.js": 'self.fromScript = "classic";',
};

test("a worker with a top-level await is built, and classic workers stay classic", inChromium, async (t) => {
  const app = createApp(t, WORKERS);
  await build(config(app));
  assert.deepEqual(await visit(await preview({ ...config(app), preview: LOOPBACK })), {
    byUrl: "late http:",
    byImport: "late http:",
    inImport: "late ",
    failing: "WORKER_FAILED",
    classicByUrl: "classic",
    classicByImport: "classic",
  });
});

test("a worker.format that the user has set is kept", async (t) => {
  const app = createApp(t, WORKERS);
  const settings = (format) => ({ ...config(app), logLevel: "silent", worker: { format } });
  await assert.rejects(build(settings("iife")), /top-level await/i);
  const { output } = await build(settings("es"));
  assert.ok(
    output.some(({ fileName }) => fileName.startsWith("assets/late-")),
    "A module worker is split into chunks.",
  );
});

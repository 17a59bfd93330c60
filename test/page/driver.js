// Drives the lab's page in Chromium, against servers of the test's own on loopback.
import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { after } from "node:test";
import { chromium } from "playwright-core";
import { findBrowser } from "../../dist/lab/launcher/index.js";
import { startLab } from "../../dist/lab/server/lab.js";
import { skipWithout } from "../harness/browsers.js";

export const inChromium = { skip: skipWithout("chromium") };

/** An entry that ends at once. */
export const BRIEF = { test: "postMessageLatency", workerAmount: 1, warmUp: 0 };

/** The query that runs a plan. */
export const config = (plan, more) => `?${new URLSearchParams({ testconfig: JSON.stringify(plan), ...more })}`;

/** Waits until the page has nothing left to do. */
export const idle = (page) => page.waitForSelector("body[data-state=idle]");

let browser;
after(async () => (await browser)?.close());

/** A lab in a new folder. `stored` lists its files, and `sidecars` reads its results in the order of their start. */
export async function serveLab(t, options) {
  const out = mkdtempSync(join(tmpdir(), "stretto-page-"));
  let lab = await startLab({ out, ...options });
  const stop = () => lab.close();
  const restart = async () => {
    lab = await startLab({ out, ...options, port: Number(new URL(lab.urls[0]).port) });
  };
  t.after(() => stop().then(() => rmSync(out, { recursive: true })));
  const stored = (extension) => readdirSync(out, { recursive: true }).filter((path) => path.endsWith(extension));
  const read = (path) => readFileSync(join(out, path), "utf8");
  const sidecars = () =>
    stored(".json")
      .map((path) => JSON.parse(read(path)))
      .sort((a, b) => a.startedAt.localeCompare(b.startedAt));
  return { url: lab.urls[0], out, stored, read, sidecars, stop, restart };
}

/** A lab, and a fresh profile whose pages `open` it. An uncaught error or a breach of the policy fails the test. */
export async function visit(t, { host, ...profile } = {}) {
  const lab = await serveLab(t, { host });
  browser ??= chromium.launch({ executablePath: findBrowser("chromium") });
  const context = await (await browser).newContext(profile);
  const faults = [];
  context.on("weberror", (event) => faults.push(event.error().message));
  context.on("console", (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
  t.after(() => context.close().then(() => assert.deepEqual(faults, [])));
  const open = async (query = "") => {
    const page = await context.newPage();
    await page.goto(lab.url + query);
    return page;
  };
  return { ...lab, context, open };
}

/** Another origin, which allows CORS, notes each request, and answers with what `answer(request)` resolves to. */
export async function otherSite(t, answer = () => ({})) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    requests.push({ method, url, type: headers["content-type"], body: await text(request) });
    const { status = 200, body, location = "" } = method === "OPTIONS" ? {} : await answer(request);
    const cors = ["Origin", "Methods", "Headers"].map((name) => [`Access-Control-Allow-${name}`, "*"]);
    response.writeHead(status, { ...Object.fromEntries(cors), location }).end(body);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  return { origin: `http://127.0.0.1:${server.address().port}`, requests };
}

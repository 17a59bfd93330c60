import assert from "node:assert/strict";
import { after } from "node:test";
import { chromium } from "playwright-core";
import { findBrowser } from "../../dist/lab/launcher/index.js";
import { startServer } from "../../dist/lab/server/index.js";
import { skipWithout } from "../harness/browsers.js";

export const inChromium = { skip: skipWithout("chromium") };

/** A dev server compiles a page at its first visit, on cores that other tests share. */
const PATIENCE = { timeout: 150_000 };

let browser;
after(async () => (await browser)?.close());

/** Opens a page, and gives what `look` finds there. An error or a warning in the page or its workers is a failure. */
export async function visit(url, look = () => globalThis.found) {
  browser ??= chromium.launch({ executablePath: findBrowser("chromium") });
  const page = await (await browser).newPage();
  try {
    const complaints = [];
    page.on("console", (message) => {
      const isIcon = message.location().url.endsWith("/favicon.ico");
      if (/error|warning/.test(message.type()) && !isIcon) complaints.push(message.text());
    });
    const failed = new Promise((_, reject) => page.on("pageerror", reject));
    const looked = page.goto(url, PATIENCE).then(() => page.waitForFunction(look, undefined, PATIENCE));
    const found = await Promise.race([looked, failed]).finally(() => assert.deepEqual(complaints, []));
    return await found.jsonValue();
  } finally {
    await page.close();
  }
}

/** Serves a folder, with the isolation headers unless the options say otherwise, and visits it. */
export async function visitFolder(folder, options) {
  const server = await startServer({ roots: { "/": folder }, ...options });
  return visit(server.origin).finally(server.close);
}

// Runs the code that the advice offers, for every method and kind of payload, as a page and its worker.
import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { findBrowser } from "../../dist/lab/launcher/index.js";
import { METHOD_NAMES, METHODS } from "../../dist/lab/plan/index.js";
import { recipeOf } from "../../dist/lab/report/recipes.js";
import { startServer } from "../../dist/lab/server/index.js";
import { skipWithout } from "../harness/browsers.js";

const KINDS = ["records", "string", "buffer", "float-array", "float64-array"];

/** Runs in the page. Gives what was sent and what came back, twice over, since a second call finds the first's state. */
async function sendTwice({ folder, kind }) {
  const { roundTrip } = await import(`${folder}/main.js`);
  const make = {
    records: (n) => [{ n, text: "é☃".repeat(n) }],
    string: (n) => "é☃".repeat(n),
    buffer: (n) => new Uint8Array(n).fill(n).buffer,
    "float-array": (n) => Array(n).fill(n / 7),
    "float64-array": (n) => new Float64Array(n).fill(n / 7),
  }[kind];
  const describe = (value) => [
    value.constructor.name,
    JSON.stringify(value.byteLength ? [...new Uint8Array(value.buffer ?? value)] : value),
  ];
  const received = [await roundTrip(make(5)), await roundTrip(make(3))];
  return { sent: [make(5), make(3)].map(describe), received: received.map(describe) };
}

test("every recipe carries its kind of payload to a worker and back", {
  skip: skipWithout("chromium"),
  timeout: 60_000,
}, async (t) => {
  const files = { "/index.html": "" };
  const cases = new Map();
  for (const method of METHOD_NAMES.filter((name) => !METHODS[name].offMain)) {
    for (const kind of KINDS) {
      const recipe = recipeOf(method, kind).files;
      const folder = `/${method}/${kind}`;
      // A worker has no import map, so the package's name is resolved here, as a bundler would.
      for (const [name, code] of Object.entries(recipe))
        files[`${folder}/${name}`] = code.replace('"stretto"', '"/stretto/index.js"');
      // Code that is the same for every kind runs once.
      if (!cases.has(JSON.stringify(recipe))) cases.set(JSON.stringify(recipe), { folder, kind });
    }
  }
  const server = await startServer({
    files,
    roots: { "/stretto": fileURLToPath(new URL("../../dist/browser", import.meta.url)) },
  });
  t.after(() => server.close());
  const browser = await chromium.launch({ executablePath: findBrowser("chromium") });
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(`${server.origin}/index.html`);
  for (const one of cases.values()) {
    const { sent, received } = await page.evaluate(sendTwice, one);
    assert.deepEqual(received, sent, one.folder);
  }
});

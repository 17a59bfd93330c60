// Measures the audio and server demos as they are built, in one mode: node bench/demos.js DEMO MODE [SECONDS]
import { once } from "node:events";
import { get } from "node:http";
import { tmpdir } from "node:os";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import { findBrowser } from "../dist/lab/launcher/index.js";
import { startNode } from "../dist/lab/launcher/processes.js";
import { startLab } from "../dist/lab/server/lab.js";

/** Plays with the stalls on, and reads the page's own figures. */
async function audio(mode, seconds) {
  const executablePath = findBrowser("chromium");
  if (!executablePath) throw new Error("The audio demo is measured in Chromium, which is not installed.");
  const browser = await chromium.launch({ executablePath });
  const lab = await startLab({ out: tmpdir() });
  try {
    const page = await browser.newPage();
    await page.goto(`${lab.urls[0]}examples/audio/?mode=${mode}`);
    await page.check("#stall");
    await page.click("#play");
    const isOver = (end) => {
      const read = (id) => Number.parseFloat(document.getElementById(id).textContent);
      return read("played") + read("silence") >= end;
    };
    await page.waitForFunction(isOver, seconds, { polling: 500, timeout: 2000 * seconds + 10_000 });
    const pairs = (cells) => cells.map(({ children: [name, value] }) => [name.textContent, value.textContent]);
    return Object.fromEntries(await page.$$eval(".figures > div", pairs));
  } finally {
    await Promise.all([browser.close(), lab.close()]);
  }
}

/** Four clients ask for posters. Thumbnails are asked for on a fixed beat, so that a slow answer hides no others. */
async function server(mode, seconds) {
  const child = startNode(new URL("../examples/server/server.js", import.meta.url));
  const printed = await Promise.race([once(child.process.stdout, "data"), child.ended]);
  if (typeof printed === "string") throw new Error(`The server ${printed}`);
  const [origin] = /http\S+/.exec(printed);
  const time = async (picture) => {
    const start = performance.now();
    const [response] = await once(get(`${origin}${mode}/${picture}?caption=Stretto`), "response");
    const body = await text(response);
    if (response.statusCode !== 200) throw new Error(body);
    return performance.now() - start;
  };
  const load = async (ms) => {
    const end = performance.now() + ms;
    let posters = 0;
    const clients = Array.from({ length: 4 }, async () => {
      for (; performance.now() < end; posters++) await time("poster");
    });
    const thumbnails = [];
    for (; performance.now() < end; await sleep(50)) thumbnails.push(time("thumbnail"));
    const rate = (1000 * posters) / ms;
    await Promise.all(clients);
    return { rate, times: (await Promise.all(thumbnails)).sort((a, b) => a - b) };
  };
  await load(2000); // The warm-up.
  const { rate, times } = await load(1000 * seconds);
  child.kill();
  const at = (share) => `${times[Math.ceil(share * times.length) - 1].toFixed(1)} ms`;
  const late = `${times.filter((ms) => ms > 25).length} of ${times.length}`;
  return { p50: at(0.5), p99: at(0.99), max: at(1), "Over 25 ms": late, "Posters a second": rate.toFixed(1) };
}

const [demo, mode, seconds = "60"] = process.argv.slice(2);
const measure = new Map(Object.entries({ audio, server })).get(demo);
if (!measure || !["plain", "stretto"].includes(mode) || !/^[1-9]\d{0,3}$/.test(seconds)) {
  console.error("Usage: node bench/demos.js audio|server plain|stretto [SECONDS, from 1 to 9999]");
  process.exit(2);
}
for (const [name, value] of Object.entries(await measure(mode, Number(seconds)))) console.log(`${name}: ${value}`);

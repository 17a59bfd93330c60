// The macro benchmark: its demo, and the lab's suite that runs the same code.
import assert from "node:assert/strict";
import { createCipheriv } from "node:crypto";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { generateTasks } from "../../dist/examples/frames/workload/main.js";
import { readPlan } from "../../dist/lab/plan/index.js";
import { writeReport } from "../../dist/lab/report/index.js";
import { runPlan } from "../../dist/lab/run/host/index.js";
import { runEntry } from "../../dist/lab/run/index.js";
import { summarise } from "../../dist/lab/suites/frames/summary.js";
import { config, idle, inChromium, visit } from "../page/driver.js";
import { choose, shows } from "./kit.js";

const SYSTEMS = ["Plain JavaScript", "Stretto, EDF", "Stretto, FP"];
const BRIEF = { test: "frames", timeBox: 1500 };

/** Puts the demo's 175 layers on the start of a text, with Node's own AES. */
function firstBlock(text) {
  const key = Buffer.from("000102030405060708090a0b0c0d0e0f", "hex");
  const cipher = createCipheriv("aes-128-ecb", key, null).setAutoPadding(false);
  let block = Buffer.from(text).subarray(0, 16);
  for (let layer = 0; layer < 175; layer++) block = cipher.update(block);
  return block.toString("hex");
}

/** Ticks or unticks boxes. Not by the mouse, which waits for steady frames. */
const toggle = (page, selector) => page.$$eval(selector, (boxes) => boxes.map((box) => box.click()));

/** With the typist on, the figures come to life. */
async function checkFigures(page) {
  await shows(page, "echo", "the quick");
  await shows(page, "rate", /^\d+$/);
  await shows(page, "latency", /^\d+ ms$/);
  await shows(page, "missed", /^\d+ of [1-9]/);
  assert.equal(await page.textContent("#notice"), "");
}

/** With no typist, the user's own text is shown and encrypted, up to its last key, and the box moves. */
async function checkTyping(page, text) {
  await page.fill("#keys", "first");
  await page.fill("#keys", text);
  await shows(page, "block", firstBlock(text));
  assert.equal(await page.textContent("#echo"), text);
  const place = await page.getAttribute("#box", "style");
  await page.waitForFunction((before) => document.getElementById("box").getAttribute("style") !== before, place);
}

test("the demo moves, types, encrypts and shows its figures in both modes", inChromium, async (t) => {
  const page = await (await visit(t)).open("examples/frames/");
  page.setDefaultTimeout(100_000);
  await checkFigures(page);
  // On a busy machine, encryption would leave the tasks no time.
  await toggle(page, "#aes");
  await shows(page, "utilisation", /[1-9]/);
  // Plain JavaScript meets the tasks in the suite's brief runs. Here, on a busy machine, it would never catch up.
  await toggle(page, "#aes, #tasks, #typist");
  await checkTyping(page, "<b>é Stretto</b>, and more");
  await choose(page, "plain");
  await checkTyping(page, "<b>é plain</b>, and more");
  await toggle(page, "#typist");
  await checkFigures(page);
});

test("the text follows the field through any edit, and a phone shows its end and the axis", inChromium, async (t) => {
  const { open, context, url } = await visit(t, { viewport: { width: 390, height: 740 } });
  await context.addInitScript(() => {
    const { fillText } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.fillText = function (...args) {
      const scale = (this.getTransform().a * this.canvas.clientWidth) / this.canvas.width;
      globalThis.labelPixels = Number.parseFloat(this.font) * scale;
      fillText.apply(this, args);
    };
  });
  const page = await open("examples/frames/");
  await shows(page, "echo", "t");
  await toggle(page, "#aes, #tasks");
  const { keyboard } = page;
  const expectText = async (text) => {
    assert.equal(await page.inputValue("#keys"), text);
    await page.waitForFunction((text) => document.getElementById("echo").textContent === text, text);
  };

  await page.focus("#keys");
  for (const key of [..."helo", "Backspace", ..."lo"]) await keyboard.press(key);
  await expectText("hello");
  assert.equal(await page.isChecked("#typist"), false);
  await choose(page, "plain");
  await expectText("hello");
  await page.focus("#keys");
  for (const key of ["ControlOrMeta+a", "ControlOrMeta+x"]) await keyboard.press(key);
  await expectText("");
  for (const key of ["ControlOrMeta+v", "ControlOrMeta+v", "Shift+ArrowLeft", "!"]) await keyboard.press(key);
  await expectText("hellohell!");
  const session = await context.newCDPSession(page);
  for (const text of ["n", "に", "にほ"])
    await session.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length });
  await keyboard.insertText("日本");
  await expectText("hellohell!日本");

  await page.fill("#keys", "wide ".repeat(30));
  await expectText("wide ".repeat(30));
  const [echo, field] = [await page.locator("#echo").boundingBox(), await page.locator("#keys").boundingBox()];
  assert.ok(echo.width > field.width && echo.x + echo.width <= field.x + field.width + 1, JSON.stringify(echo));
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  assert.ok((await page.evaluate(() => globalThis.labelPixels)) >= 12);

  // After Back the whole load runs again, so no box may come back unticked.
  await choose(page, "stretto");
  await page.goto(`${url}examples/audio/`);
  await page.goBack();
  await shows(page, "echo", "t");
  assert.equal(await page.locator("#load :checked").count(), 3);
});

test("jobs that never end count as late", inChromium, async (t) => {
  const { open, context } = await visit(t);
  // The slowest of devices: the loop of AES's layers has no end.
  await context.route("**/examples/**/*.js", async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: (await response.text()).replace("LAYERS = 175", "LAYERS = Infinity") });
  });
  const page = await open("examples/frames/");
  await shows(page, "echo", "t");
  await toggle(page, "#tasks");
  await shows(page, "missed", /^([1-9]\d*) of \1$/);
  assert.equal(await page.textContent("#encrypted"), "0");
});

test("a stall hides no key, and only the scheduler lets a key into a long job", inChromium, async (t) => {
  const page = await (await visit(t)).open();
  const { stalled, skipped, ...order } = await page.evaluate(async () => {
    const { start } = await import("/examples/frames/workload/main.js");
    const [box, echo] = [document.createElement("div"), document.createElement("div")];
    const setup = { aes: false, tasks: [], keysPerSecond: 0, duration: 1, box, echo };
    const begin = (more) => start({ ...setup, signal: new AbortController().signal, ...more });

    const typing = begin({ keysPerSecond: 100, duration: 150 });
    for (const end = performance.now() + 300; performance.now() < end; );
    await typing.ended;
    const found = { stalled: typing.log.latencies };

    const skipping = begin({ tasks: [{ period: 10, units: 100 }], duration: 30, skipAfter: 10 });
    for (const end = performance.now() + 50; performance.now() < end; );
    await skipping.ended;
    found.skipped = [skipping.log.jobs, skipping.log.missed, skipping.log.taskTime, skipping.countOverdue()];

    for (const policy of [undefined, "edf", "fp"]) {
      const { log, setText, ended } = begin({ policy, tasks: [{ period: 600_000, units: 10_000 }] });
      while (log.taskTime === 0) await new Promise((resolve) => setTimeout(resolve));
      const echoed = new Promise((resolve) => {
        new MutationObserver(() => resolve(log.jobs)).observe(echo, { childList: true });
      });
      setText("x", performance.now());
      found[policy ?? "plain"] = await echoed;
      await ended;
    }
    return found;
  });
  // Gaps are at most 15 ms, and every key was due at least 150 ms before the stall ended.
  assert.ok(stalled.length >= 10 && stalled.every((latency) => latency >= 149), String(stalled));
  assert.deepEqual(skipped, [3, 3, 0, 0], "jobs, missed, time worked and overdue");
  assert.deepEqual(order, { plain: 1, edf: 0, fp: 0 }, "the long jobs that had ended when the key was shown");
});

test("a task set has 15 periods that divide its cycle, and follows its seed", async () => {
  const periodsOf = async (seed) => (await generateTasks(10_000, seed)).map(({ period }) => period);
  const periods = await periodsOf(1);
  assert.equal(periods.length, 15);
  for (const period of periods) assert.ok(period >= 1000 && Number.isInteger(Math.fround(10_000 / period)));
  assert.deepEqual(await periodsOf(1), periods);
  assert.notDeepEqual(await periodsOf(2), periods);
});

test("the suite runs unattended, and its report draws figure 8", inChromium, async (t) => {
  const { out, context } = await visit(t);
  const [{ status, reason, tables }] = await runPlan(readPlan(BRIEF), { engine: "chromium", out });
  assert.equal(status, "ok", reason);
  assert.equal(tables[0].rows.filter(([, , , , keys]) => keys > 0).length, 12);
  const loaded = tables[1].rows.filter(([load]) => load === "AES and tasks");
  assert.deepEqual(
    loaded.map(([, system, reached, encrypted, jobs]) => [system, reached > 0, encrypted, jobs]),
    SYSTEMS.map((system) => [system, true, 1, loaded[0][4]]),
  );
  const page = await context.newPage();
  await page.goto(pathToFileURL(await writeReport(out)).href);
  const chart = page.getByRole("img", { name: /figure 8/ });
  await chart.waitFor();
  assert.equal(await chart.locator("[aria-label=line] path").count(), 3);
});

test("the suite runs on the lab's page, and fails if the tab is hidden", inChromium, async (t) => {
  const { open, sidecars } = await visit(t);
  const page = await open(config([BRIEF, { test: "frames" }], { quick: "" }));
  page.setDefaultTimeout(100_000);
  await page.getByRole("img", { name: /figure 8/ }).waitFor();
  await page.waitForSelector("#frames-stage");
  await page.evaluate(() => {
    Object.defineProperty(document, "hidden", { value: true });
    document.dispatchEvent(new Event("visibilitychange"));
  });
  await idle(page);
  assert.deepEqual(
    sidecars().map(({ status, reason }) => reason ?? status),
    ["ok", "A hidden tab draws no frames. Keep it in front."],
  );
  assert.equal(await page.locator("#frames-stage").count(), 0);
});

test("Node skips the suite, and says why", async () => {
  const { result } = await runEntry(readPlan(BRIEF)[0]);
  assert.deepEqual([result.status, result.reason], ["skipped", "Node draws no frames. Choose a browser."]);
});

test("the summary counts frames by the second, and gives no p99 of too few keys", () => {
  const subtest = (load, frames, latencies) => {
    const log = { frames, latencies, taskTime: 1500, jobs: 4, missed: 1, encrypted: 2 };
    return { system: "S", load, duration: 2000, log };
  };
  const steady = Array.from({ length: 130 }, (_, frame) => (frame * 1000) / 60);
  const { figures, tables } = summarise(
    [
      subtest("A", steady, Array(499).fill(9)),
      subtest("B", [0, 10, 2500], [...Array(494).fill(9), ...Array(6).fill(50)]),
    ],
    0.75,
  );
  assert.deepEqual(figures[0].series[0].points.map(Object.values), [
    [0.5, 60],
    [1.5, 60],
    [2.5, 2],
    [3.5, 0],
  ]);
  assert.deepEqual(tables[0].rows, [
    ["A", "S", 60, "met", 499, 9, "-", "too few keys"],
    ["B", "S", 1, "MISSED", 500, 9, 50, "MISSED"],
  ]);
  assert.deepEqual(tables[1].rows[0], ["A", "S", 0.75, 2, 4, 1]);
});

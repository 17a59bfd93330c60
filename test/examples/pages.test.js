import assert from "node:assert/strict";
import { test } from "node:test";
import Fuse from "fuse.js";
import { inChromium, visit } from "../page/driver.js";
import {
  above,
  checkGuide,
  choose,
  dropIsolation,
  figure,
  figuresAfterSwitch,
  importExample,
  MODES,
  shows,
} from "./kit.js";

test("the lab links to each demo, which fits a phone, says what to watch and links back", inChromium, async (t) => {
  const { open, url } = await visit(t, { viewport: { width: 360, height: 740 } });
  const page = await open();
  await page.click("nav >> text=Demos");
  assert.match(await page.textContent("#demos"), /node examples\/server\/server\.js/);
  for (const name of ["frames", "audio", "life", "search", "rows"]) {
    await page.click(`#demos a[href="/examples/${name}/"]`);
    await page.waitForSelector("#mode :checked");
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, name);
    await checkGuide(page);
    await page.click('a[href="/#demos"]');
    await page.waitForURL((address) => address.href.split("#")[0] === url);
  }
});

test("the mode is in the address, and is the one that runs after Back, Forward and reload", inChromium, async (t) => {
  const { open, url } = await visit(t);
  const page = await open("examples/rows/");
  const expectMode = async (mode) => {
    await above(page, "threads", 0);
    const running = (await figure(page, "threads")) > 1 ? "stretto" : "plain";
    assert.deepEqual(
      [running, await page.inputValue("#mode :checked"), page.url()],
      [mode, mode, `${url}examples/life/?other=1&mode=${mode}#end`],
    );
  };
  await page.goto(`${url}examples/life/?other=1#end`);
  await choose(page, "plain");
  await page.goto(`${url}examples/audio/`);
  await page.goBack();
  await expectMode("plain");
  await page.reload();
  await expectMode("plain");
  await choose(page, "stretto");
  await page.goBack();
  assert.equal(page.url(), `${url}examples/rows/`);
  await page.goForward();
  await expectMode("stretto");
});

test("audio: both modes play the synthesiser's samples, and stalls starve the plain one", inChromium, async (t) => {
  const { synthesise, RATE } = await importExample("audio/synth.ts");
  const tune = new Float32Array(4 * RATE);
  synthesise(tune, 0);
  const isInTune = (heard) =>
    tune.some((_, start) => heard.every((sample, i) => Math.abs(sample - tune[start + i]) < 1e-6));

  const { open, context } = await visit(t);
  await context.addInitScript(() => {
    const read = AnalyserNode.prototype.getFloatTimeDomainData;
    AnalyserNode.prototype.getFloatTimeDomainData = function (samples) {
      read.call(this, samples);
      globalThis.onHeard?.([...samples]);
    };
  });
  const page = await open("examples/audio/?mode=plain");
  const listen = () => page.evaluate(() => new Promise((resolve) => Object.assign(globalThis, { onHeard: resolve })));
  await page.click("#play");
  for (const mode of MODES) {
    await choose(page, mode);
    await above(page, "played", 0.3);
    // On a loaded machine a stretch may have a gap in it, so listen for a whole one.
    const end = Date.now() + 30_000;
    while (!isInTune(await listen())) assert.ok(Date.now() < end, `${mode} never played the tune`);
    assert.equal(page.workers().length, mode === "stretto" ? 1 : 0);
  }

  const workerEnded = page.workers()[0].waitForEvent("close");
  await page.check("#stall");
  await above(page, "stalls", 1);
  await choose(page, "plain");
  await workerEnded;
  await above(page, "underruns", 1);
  await above(page, "silence", 0);
  await page.click("#play");
  const figures = await figuresAfterSwitch(page, ["underruns", "silence", "played", "stalls", "buffer"]);
  assert.deepEqual(figures, ["–", "–", "–", "–", "64 ms"]);
  assert.equal(await page.isVisible("#notice"), false);
});

test("life: a glider crosses both edges and comes home", async () => {
  const { step, WIDTH, HEIGHT } = await importExample("life/life.ts");
  const glider = (shift) => {
    const cells = new Uint8Array(WIDTH * HEIGHT);
    for (const [x, y] of [
      [1, 0],
      [2, 1],
      [0, 2],
      [1, 2],
      [2, 2],
    ])
      cells[((y + shift + HEIGHT) % HEIGHT) * WIDTH + ((x + shift + WIDTH) % WIDTH)] = 1;
    return cells;
  };
  const grids = [glider(-4), new Uint8Array(WIDTH * HEIGHT)];
  for (let generation = 0; generation < 20; generation++) step(grids, generation);
  assert.deepEqual(grids[0], glider(1));
});

test("life: the picture is the plain code's generation, however the switch moves", inChromium, async (t) => {
  const { seed, step, WIDTH, HEIGHT } = await importExample("life/life.ts");
  const page = await (await visit(t)).open("examples/life/");
  const pictures = [];
  const look = async (mode) => {
    await choose(page, mode);
    await above(page, "generation", (await figure(page, "generation")) + 24);
    assert.equal((await figure(page, "threads")) > 1, mode === "stretto");
    const picture = await page.evaluate(() => {
      const [world, generation, alive] = ["world", "generation", "alive"].map((id) => document.getElementById(id));
      const { data } = world.getContext("2d").getImageData(0, 0, world.width, world.height);
      const cells = new Uint32Array(data.buffer).map((pixel) => pixel !== 0).join("");
      return { generation: Number(generation.textContent), alive: Number(alive.textContent), cells };
    });
    pictures.push(picture);
  };
  await above(page, "generation", 0);
  await look("stretto");
  assert.deepEqual(await figuresAfterSwitch(page, ["each", "held", "threads"]), ["–", "–", "–"]);
  await look("plain");
  // One switch in each task, so that they come while the workers are starting or in the middle of a call.
  await page.evaluate(async () => {
    for (let i = 0; i < 10; i++) {
      document.querySelector("#mode input:not(:checked)").click();
      await new Promise((resolve) => setTimeout(resolve, i % 7));
    }
  });
  await page.selectOption("#steps", "1");
  await look("stretto");
  assert.equal(await page.isVisible("#notice"), false);
  await page.close();

  const grids = [new Uint8Array(WIDTH * HEIGHT), new Uint8Array(WIDTH * HEIGHT)];
  seed(grids[0]);
  let at = 0;
  for (const { generation, alive, cells } of pictures.sort((a, b) => a.generation - b.generation)) {
    while (at < generation) step(grids, at++);
    assert.ok(cells === grids[at % 2].join(""), `generation ${generation} differs`);
    assert.equal(alive, cells.replaceAll("0", "").length);
  }
});

test("search: both modes find what Fuse.js finds, and each key cancels the last search", inChromium, async (t) => {
  const { makeBooks } = await importExample("search/books.ts");
  const fuse = new Fuse(makeBooks(100_000), { keys: ["title", "author"], threshold: 0.3 });
  const expected = fuse.search("silnt harbor", { limit: 10 }).map(({ item }) => `${item.title}, by ${item.author}`);
  assert.match(expected[9], /^Silent Harbour/);

  const page = await (await visit(t)).open("examples/search/");
  // One search takes seconds even on an idle machine.
  page.setDefaultTimeout(90_000);
  for (const mode of MODES) {
    await page.fill("#query", "");
    await choose(page, mode);
    // A key in each turn of the scheduler: a search has begun by the next key, and is far from its end.
    await page.$eval("#query", async (input) => {
      const scheduled = () =>
        new Promise((resolve) => {
          const { port1, port2 } = new MessageChannel();
          port1.onmessage = resolve;
          port2.postMessage(0);
        });
      for (const key of "silnt harbor") {
        input.value += key;
        input.dispatchEvent(new Event("input"));
        await scheduled();
      }
    });
    await page.waitForSelector("#status >> text=The best matches for “silnt harbor”");
    assert.deepEqual(await page.locator("#hits li").allTextContents(), expected);
    const [finished, cancelled] = [await figure(page, "finished"), await figure(page, "cancelled")];
    assert.equal(finished + cancelled, 12);
    assert.ok(cancelled > 0);
    await above(page, "time", 0);
    await above(page, "frame", 0);
  }

  await page.fill("#query", "<b>zzz</b>");
  await page.waitForSelector("#status >> text=No match");
  assert.equal(await page.textContent("#status"), "No match for “<b>zzz</b>”");
  assert.equal(await page.locator("#hits li").count(), 0);
});

test("rows: both modes deliver every row, and the dot moves", inChromium, async (t) => {
  const { makeOrders } = await importExample("rows/orders.ts");
  const cents = makeOrders(200_000).reduce((sum, order) => sum + order.cents, 0);
  const page = await (await visit(t)).open("examples/rows/");
  const place = () => page.$eval("#dot", (dot) => dot.style.left);
  for (const mode of MODES) {
    await choose(page, mode);
    const before = await place();
    await page.click("#load");
    await above(page, "time", 0);
    assert.deepEqual([await figure(page, "rows"), await figure(page, "sum")], [200_000, cents / 100]);
    assert.notEqual(await place(), before);
  }

  // A freeze just before a switch belongs to the old mode, so the next frame is timed from the switch.
  const { shown, sinceSwitch } = await page.evaluate(async () => {
    document.getElementById("load").click();
    for (const end = performance.now() + 200; performance.now() < end; );
    const switched = performance.now();
    document.querySelector("#mode input:not(:checked)").click();
    await new Promise(requestAnimationFrame);
    return { shown: document.getElementById("frame").textContent, sinceSwitch: performance.now() - switched };
  });
  assert.ok(Number.parseFloat(shown) <= Math.ceil(sinceSwitch), `${shown} of ${sinceSwitch}`);
  // So does the load that was under way. Its worker ends, and no rows come.
  await Promise.all(page.workers().map((worker) => worker.waitForEvent("close")));
  assert.deepEqual([await page.textContent("#rows"), await page.isEnabled("#load")], ["–", true]);
  assert.equal(await page.isVisible("#notice"), false);
});

test("life and rows say that a worker did not load, and then start again", inChromium, async (t) => {
  const { open, context } = await visit(t);
  for (const [name, button, progress] of [
    ["life", "#restart", "generation"],
    ["rows", "#load", "rows"],
  ]) {
    await context.route("**/worker.js", (route) => route.abort());
    const page = await open(`examples/${name}/`);
    if (name === "rows") await page.click(button);
    await shows(page, "notice", "to try once more");
    await context.unrouteAll();
    await page.click(button);
    await above(page, progress, 0);
    assert.equal(await page.isVisible("#notice"), false);
    await page.close();
  }
});

test("without shared memory, audio and life say why, and their plain modes run", inChromium, async (t) => {
  const { open, context } = await visit(t);
  await dropIsolation(context);
  for (const [name, progress] of [
    ["audio", "played"],
    ["life", "generation"],
  ]) {
    const page = await open(`examples/${name}/`);
    assert.match(await page.innerText("#notice:visible"), /needs shared memory\. .*Cross-Origin-Opener-Policy/);
    await choose(page, "plain");
    if (name === "audio") await page.click("#play");
    await above(page, progress, 0);
    assert.equal(await page.isVisible("#notice"), false);
    await page.close();
  }
});

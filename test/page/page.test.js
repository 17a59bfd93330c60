import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { test } from "node:test";
import { strFromU8, unzipSync } from "fflate";
import { launch } from "../../dist/lab/launcher/index.js";
import { timeLeft } from "../../dist/lab/page/progress.js";
import { workerFigures } from "../../dist/lab/page/workers.js";
import { FIELDS, PLAN_NAMES, TEST_NAMES } from "../../dist/lab/plan/index.js";
import { CSV_HEADER } from "../../dist/lab/results/format.js";
import { skipWithout } from "../harness/browsers.js";
import { BRIEF, config, idle, inChromium, serveLab, visit } from "./driver.js";

const MARKUP = "<img src=x id=planted>";

async function downloaded(page, act) {
  const [download] = await Promise.all([page.waitForEvent("download"), act()]);
  return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
}

test("the per-worker figures", async () => {
  const rows = ["0;1;1;4;1;3", "0;2;1;10;5;5", "1;1;1;8;5;3", "1;2;1;10;5;5"];
  const [first, , all] = await workerFigures(Buffer.from([CSV_HEADER, ...rows].join("\n")));
  const expected = { runs: 2, total: 6, median: 6, mean: 6, variance: 4, toShare: 0.5, toVariance: 4, fromVariance: 0 };
  assert.deepEqual(first, { name: "Worker 1", ...expected });
  assert.deepEqual([all.name, all.runs, all.total, all.median, all.variance], ["All workers", 4, 8, 9, 6]);
});

test("the time left", () => {
  const words = [
    [5000, 0, 4],
    [10_000, 1, 4],
    [60_000, 1, 11],
    [60_000, 1, 121],
  ].map((args) => timeLeft(...args));
  assert.deepEqual(words, ["", "about 30 s left", "about 10 min left", "about 2.0 h left"]);
});

test(
  "testconfig wins, runs under a wake lock with a pause, and is shown, stored and downloaded",
  inChromium,
  async (t) => {
    const { open, context, stored, read, sidecars } = await visit(t);
    await context.addInitScript(() => {
      globalThis.locks = [];
      const request = async (type) => locks.push(type) && { release: async () => locks.push("released") };
      Object.defineProperty(navigator, "wakeLock", { value: { request } });
    });
    const plan = [BRIEF, { ...BRIEF, test: "atomicsBlob", workerAmount: 2, runs: 20, repeats: 1 }];
    const page = await open(config(plan, { testplan: "thesis", device: "Desk" }));
    await idle(page);
    const [first, second] = sidecars();
    assert.ok(Date.parse(second.startedAt) - Date.parse(first.startedAt) - first.duration >= 990);
    assert.deepEqual(await page.evaluate(() => locks), ["screen", "released"]);

    const workers = page.getByRole("group", { name: "By worker" }).getByRole("rowheader");
    assert.deepEqual(await workers.allTextContents(), ["Worker 1", "Worker 2", "All workers"]);
    await page.getByRole("img", { name: /^Runs/ }).waitFor();
    const path = stored(".csv").find((each) => /^Desk.chromium.blob.atomicsBlob./.test(each));
    const csv = await downloaded(page, () => page.getByRole("button", { name: "Download CSV" }).click());
    assert.deepEqual([csv.name, csv.bytes.toString()], [basename(path), read(path)]);
    assert.equal(read(path).trim().split("\n").length, 1 + 2 * 2 * 20);

    const zip = Object.entries(unzipSync((await downloaded(page, () => page.click("#download-all"))).bytes));
    assert.equal(zip.length, 4);
    for (const [name, bytes] of zip) assert.equal(strFromU8(bytes), read(name));
  },
);

test("the form has every test and field, refuses a bad value, and runs by keyboard", inChromium, async (t) => {
  const { open, sidecars } = await visit(t);
  const page = await open();
  await idle(page);
  assert.deepEqual(await page.locator("[name=test] option").allTextContents(), [...TEST_NAMES]);
  assert.deepEqual(await page.locator("#plan-list h3").allTextContents(), [...PLAN_NAMES]);
  const names = await page.locator("#form [name]").evaluateAll((inputs) => inputs.map(({ name }) => name));
  assert.deepEqual(
    FIELDS.map(({ name }) => name).filter((name) => !names.includes(name)),
    ["payloadFile"],
  );

  await page.selectOption("[name=test]", "atomicsBinaryObject");
  assert.deepEqual([await page.isVisible("[name=depth]"), await page.isVisible("[name=payloadSize]")], [true, false]);
  await page.fill("[name=depth]", "0");
  await page.keyboard.press("Enter");
  assert.match(await page.textContent("#form-error"), /"depth" must be a whole number from 1/);
  await page.fill("[name=depth]", "3");
  await page.check("[name=download]");
  const { name } = await downloaded(page, () => page.press("[name=depth]", "Enter"));
  assert.match(name, /_Atomics_Binary_Object_B1D3L16_/);
  await idle(page);
  assert.equal(await page.evaluate(() => document.activeElement.id), "results-title");
  await page.goto(await page.locator("#form-link").evaluate(({ href }) => href));
  await idle(page);
  assert.deepEqual(
    sidecars().map(({ key }) => key),
    Array(2).fill(sidecars()[0].key),
  );
});

test("a bad plan is refused before it starts, and its text stays text", inChromium, async (t) => {
  const { open, url, stored } = await visit(t);
  const links = [
    [config([BRIEF, { ...BRIEF, runz: 5 }]), /Entry 2.*"runz".*"runs"/],
    [config({ test: MARKUP }), /<img src=x/],
    ["?testconfig={", /not valid JSON/],
    [config([BRIEF, { ...BRIEF, csvEndpoint: "ftp://127.0.0.1/" }]), /Entry 2: "csvEndpoint" is no http/],
    [config({ test: "roundTrip", payloadFile: "a.json" }), /Drop the file/],
    ["?testplan=stringfy", /Did you mean "stringify"/],
    [`?testplan=${encodeURIComponent(MARKUP)}`, /status 404/],
  ];
  const page = await open();
  for (const [query, words] of links) {
    await page.goto(url + query);
    await idle(page);
    assert.match(await page.textContent("#notices"), words);
    assert.equal(await page.locator("#planted").count(), 0);
  }
  assert.deepEqual(stored(""), []);
});

test("end-to-end results give advice, suites give figures, and both fit a phone", inChromium, async (t) => {
  const { open } = await visit(t, { viewport: { width: 360, height: 700 }, colorScheme: "dark" });
  const own = {
    test: "roundTrip",
    payloadFile: MARKUP,
    payloadJson: "[1]",
    methods: ["postMessage", "stretto"],
    runs: 120,
  };
  const page = await open(config([own, { test: "stringify" }], { device: MARKUP, quick: "" }));
  await idle(page);
  assert.match(await page.textContent("#advice .picks"), /postMessage|Stretto/);
  assert.ok((await page.textContent("#advice")).includes(MARKUP));
  assert.equal(await page.locator("#planted").count(), 0);
  await page.getByRole("img", { name: /Stringify/ }).waitFor();
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
});

test(
  "the first button, and the user's own file, dropped or chosen, start by keyboard and stop",
  inChromium,
  async (t) => {
    const page = await (await visit(t)).open();
    const startsThenStops = async (title) => {
      await page.locator("#progress-entry", { hasText: title }).waitFor();
      await page.keyboard.press("Tab");
      await page.keyboard.press("Enter");
      await idle(page);
      assert.match(await page.textContent("#resume"), /The plan was stopped/);
    };
    await idle(page);
    for (let stops = 0; stops < 4; stops++) await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    await startsThenStops("roundTrip");

    const choose = async (name, text) => {
      const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.press("#own", "Space")]);
      await chooser.setFiles({ name, mimeType: "application/json", buffer: Buffer.from(text) });
    };
    await choose("broken.json", '{\n"a": 1,}');
    await page.locator("#notices", { hasText: /broken.json: it is not valid JSON.*line 2/ }).waitFor();
    await idle(page);
    await choose("chosen.json", '\uFEFF{"a": 1}');
    await startsThenStops("chosen.json");

    await page.evaluate(() => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File(["[1, 2]"], "dropped.json"));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    });
    await startsThenStops("dropped.json");
  },
);

test("with a token the page runs isolated over HTTPS, and drops the token from its address", inChromium, async (t) => {
  const { open, sidecars } = await visit(t, { host: "127.0.0.1", ignoreHTTPSErrors: true });
  const page = await open(config({ ...BRIEF, test: "atomicsLatency" }).replace("?", "&"));
  await idle(page);
  assert.deepEqual(
    sidecars().map(({ status }) => status),
    ["ok"],
  );
  assert.doesNotMatch(page.url(), /token/);
});

for (const [browser, sharedMemory] of [
  ["firefox", true],
  ["webkit", true],
  ["webkit", false],
]) {
  const name = `${browser} runs a plan ${sharedMemory ? "with" : "without"} shared memory`;
  test(name, { skip: skipWithout(browser), timeout: 60_000 }, async (t) => {
    let onStored;
    const finished = new Promise((resolve) => {
      onStored = (path) => /Atomics.*json$/.test(path) && resolve();
    });
    const { url, sidecars } = await serveLab(t, { onStored });
    const running = await launch(browser, url + config([BRIEF, { ...BRIEF, test: "atomicsLatency" }]), {
      sharedMemory,
    });
    t.after(running.close);
    await finished;
    const [first, second] = sidecars();
    assert.deepEqual([first.status, first.environment.browser], ["ok", browser]);
    // Firefox before 145 has shared memory but no Atomics.waitAsync.
    if (browser === "webkit") assert.equal(second.status, sharedMemory ? "ok" : "skipped");
    else assert.match(second.reason ?? second.status, /^ok$|waitAsync/);
  });
}

const isOnScreen = (page, selector) =>
  page.$eval(selector, (element) => {
    const { top, bottom, height } = element.getBoundingClientRect();
    return height > 0 && top >= 0 && bottom <= innerHeight;
  });

test("on a phone a fault shows beside its field, and no link holds the user's data", inChromium, async (t) => {
  const page = await (await visit(t, { viewport: { width: 390, height: 700 } })).open();
  await idle(page);
  const fault = async (name, value) => {
    const before = await page.inputValue(`[name=${name}]`);
    await page.fill(`[name=${name}]`, value);
    await page.click("#form [type=submit]");
    assert.deepEqual([await isOnScreen(page, "#form-error"), await page.getAttribute(":focus", "name")], [true, name]);
    const message = await page.textContent("#form-error");
    assert.equal(await page.getAttribute("#form-link", "href"), null);
    await page.fill(`[name=${name}]`, before);
    assert.equal(await page.isVisible("#form-error"), false);
    return message;
  };
  assert.match(await fault("repeats", "-1"), /"repeats" must be/);
  assert.match(await fault("csvEndpoint", "ftp://127.0.0.1/"), /"csvEndpoint" is no http/);
  await page.selectOption("[name=test]", "roundTrip");
  await page.selectOption("[name=payload]", "json");
  assert.match(await fault("payloadJson", "\uFEFF[\n1,\n  }"), /line 3, column 3/);
  await page.fill("[name=payloadJson]", "\uFEFF[1]");
  await page.click("#form [type=submit]");
  await page.locator("#progress-entry", { hasText: "your own payload" }).waitFor();
  await page.click("#stop");
  await idle(page);
  await page.fill("[name=payloadJson]", "");
  assert.match(await page.textContent("#form-link"), /a value is not valid/);
  await page.selectOption("[name=payload]", { index: 0 });

  for (const [name, field] of Object.entries({ roundTrip: "payloadJson", tasksets: "taskSet" })) {
    await page.selectOption("[name=test]", name);
    assert.match(await page.getAttribute("#form-link", "href"), /testconfig/);
    if (name === "roundTrip") await page.selectOption("[name=payload]", "json");
    await page.fill(`[name=${field}]`, '"private"');
    assert.equal(await page.getAttribute("#form-link", "href"), null);
    assert.match(await page.textContent("#form-link"), /would hold your own data/);
  }

  await page.fill("#paste", '{\n  "a": 1,\n  "b": oops\n}');
  await page.click("#paste-go");
  await page.locator("#paste-error", { hasText: /pasted text: it is not valid JSON.*line 3, column 8/ }).waitFor();
  assert.equal(await isOnScreen(page, "#paste-error"), true);
  assert.equal(await page.$eval("#paste", ({ value, selectionStart }) => value.slice(selectionStart)), "oops\n}");
  await page.fill("#paste", '\uFEFF{"private": 1}');
  await page.click("#paste-go");
  await page.locator("#progress-entry", { hasText: /pasted text #\w+/ }).waitFor();
  assert.doesNotMatch(page.url(), /private/);
});

test("own payloads are told apart, a failed method is shown, and a hidden tab is marked", inChromium, async (t) => {
  const { open, url, context, sidecars, stored, read } = await visit(t);
  const methods = ["postMessage", "json", "strettoMessage"];
  const own = (payloadJson) => ({ ...BRIEF, test: "roundTrip", payloadFile: "a.json", payloadJson, methods, runs: 60 });
  const page = await open(config([own('{"private":1e999}'), own('{"private":12345}')], { quick: "" }));
  await idle(page);
  const cards = page.locator("#advice .family");
  const [older, newer] = sidecars().map(({ payload }) => `Your data: a.json #${payload.checksum}, with 1 worker`);
  assert.deepEqual(await cards.locator("h3").allTextContents(), [newer, older]);
  assert.notEqual(newer, older);
  assert.match(await cards.last().textContent(), /postMessage of a JSON string failed on a.json/);
  await page.locator("#result-list summary", { hasText: "1 failed" }).click();
  await page.locator("#result-list .notice.bad", { hasText: /^json failed: ./ }).waitFor();
  assert.doesNotMatch(page.url() + stored(".json").map(read).join(), /private/);

  await context.addInitScript(() => Object.defineProperty(document, "hidden", { value: true }));
  await page.goto(url + config(own("[1]"), { quick: "" }));
  await idle(page);
  assert.deepEqual(
    sidecars().map(({ hidden }) => hidden),
    [undefined, undefined, true],
  );
  assert.equal(await cards.count(), 2);
  assert.match(await page.textContent("#advice"), /3 results measured in a hidden tab/);
});

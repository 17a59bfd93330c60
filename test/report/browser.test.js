import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { findBrowser } from "../../dist/lab/launcher/index.js";
import { writeReport } from "../../dist/lab/report/index.js";
import { recipeOf } from "../../dist/lab/report/recipes.js";
import { finished, folderOf, ladder } from "../analysis/fixtures.js";
import { skipWithout } from "../harness/browsers.js";

const needsChromium = { skip: skipWithout("chromium") };
const TEXT = '</script><img src=x>"&<!--';

let browser;
after(() => browser?.close());

function results() {
  const points = [1, 2].map((y) => ({ x: `${TEXT}${y}`, y, interval: [y / 2, y * 2] }));
  const axis = { label: TEXT };
  const figures = ["bars", "lines"].map((mark) => ({
    title: TEXT,
    mark,
    x: axis,
    y: axis,
    series: [{ name: TEXT, points }],
  }));
  const tables = [{ title: TEXT, columns: [TEXT], rows: [[TEXT]] }];
  return folderOf([
    ...ladder({ device: "laptop" }),
    ...ladder({ device: `phone ${TEXT}` }),
    finished({ test: "stringify" }, {}, { figures, tables }),
    finished({ test: "threads" }, {}, { status: "crashed", reason: `It died: ${TEXT}` }),
  ]);
}

/** Opens a report offline. The test fails if the page logs an error or asks for anything. */
async function open(t, options, reportOptions, folder = results()) {
  browser ??= await chromium.launch({ executablePath: findBrowser("chromium") });
  const page = await browser.newPage({ offline: true, ...options });
  const url = pathToFileURL(await writeReport(folder, reportOptions)).href;
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => !request.url().startsWith(url) && faults.push(request.url()));
  t.after(() => assert.deepEqual(faults, []));
  await page.goto(url);
  await page.waitForSelector("#detail svg");
  return page;
}

test("the report gives the answer first, draws every plot, and keeps text as text", needsChromium, async (t) => {
  const page = await open(t);
  assert.match(
    await page.innerText("main .lead"),
    /shared memory with Atomics is clearly the fastest on 3 of 4 payloads, and clearly slower on 1/,
  );
  assert.match(await page.innerText(".crossovers"), /overtakes postMessage near (9\.\d+|10(\.\d)?) KiB/);
  const titles = await page.$$eval("#explorer svg.plot", (plots) => plots.map((plot) => plot.ariaLabel.split(":")[0]));
  assert.deepEqual(titles, [
    "Methods overlaid",
    "By worker count",
    "Across devices",
    "To/from ratio",
    "Runs over time",
    "Histogram",
  ]);
  assert.equal(await page.locator("#suites svg.plot").count(), 2);
  assert.equal(await page.innerText("#suites tbody th"), TEXT);
  assert.ok((await page.innerText("#gaps summary")).includes(`1 crashed It died: ${TEXT}`));
  assert.equal(await page.locator("img").count(), 0);
});

test("the keyboard changes the device, trims, and saves a plot that stands alone", needsChromium, async (t) => {
  const page = await open(t);
  await page.keyboard.press("Tab");
  await page.keyboard.press("ArrowDown");
  assert.equal(await page.inputValue("#place"), `phone ${TEXT} / node`);
  assert.match(await page.innerText("#gaps"), /Every entry gave a result/);

  assert.equal(await page.isChecked("#trim"), false);
  await page.focus("#statistic");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Space");
  await page.waitForSelector('#detail svg[aria-label$="5-95%"]');
  await page.keyboard.press("Tab");
  const [download] = await Promise.all([page.waitForEvent("download"), page.keyboard.press("Enter")]);
  assert.match(download.suggestedFilename(), /^Methods-overlaid.*\.svg$/);
  const svg = readFileSync(await download.path(), "utf8");
  assert.doesNotMatch(svg, /var\(/);
  const text = await page.evaluate((svg) => {
    const file = new DOMParser().parseFromString(svg, "image/svg+xml");
    return file.querySelector("parsererror") ? "not well formed" : file.documentElement.textContent;
  }, svg);
  assert.match(text, /^Methods overlaid.*1 KiB.*shared memory with Atomics/s);
});

test("a legend shows each series by the colour and the symbol of its dots", needsChromium, async (t) => {
  const plot = (await open(t)).locator("#explorer svg.plot").first();
  /** The colour and the path commands of each group's first symbol. Sizes differ, so the numbers are left out. */
  const symbolsIn = (selector) =>
    plot.locator(selector).evaluateAll((groups) =>
      groups.map((group) => {
        const path = group.querySelector("path")?.getAttribute("d") ?? "A";
        return [group.getAttribute("fill"), path.includes("A") ? "circle" : path.replaceAll(/[^A-Za-z]/g, "")];
      }),
    );
  const legend = await symbolsIn("[aria-label=legend] > g");
  assert.deepEqual(legend, await symbolsIn("[aria-label=dot]"));
  assert.ok(new Set(legend.map(([, shape]) => shape)).size > 1);
});

test("on a dark phone nothing spills sideways", needsChromium, async (t) => {
  const page = await open(t, { viewport: { width: 360, height: 740 }, colorScheme: "dark" }, { trim: true });
  await page.$$eval("details", (all) => all.map((details) => details.toggleAttribute("open", true)));
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(18, 21, 26)");
  assert.equal(await page.isChecked("#trim"), true);
});

test("the filters are in the address, and agree with the plots after Back and a reload", needsChromium, async (t) => {
  const page = await open(t);
  const shown = () =>
    page.evaluate(() => [
      ...["place", "statistic"].map((id) => document.getElementById(id).value),
      document.querySelector("#advice [data-place]:not([hidden])").dataset.place,
      document.getElementById("source").textContent.slice(0, 5),
    ]);
  await page.click("nav a[href='#gaps']");
  await page.selectOption("#place", { index: 1 });
  await page.selectOption("#statistic", "p50");
  const chosen = [`phone ${TEXT} / node`, "p50", "1", "phone"];
  await page.goto("about:blank");
  await page.goBack();
  assert.deepEqual(await shown(), chosen);
  await page.reload();
  assert.deepEqual(await shown(), chosen);
  await page.goBack();
  await page.waitForSelector("#advice [data-place='0']");
  assert.deepEqual(await shown(), ["laptop / node", "Mean", "0", "lapto"]);
});

test("a card shows ties, losses and failures, explains its budgets, and has code to copy", needsChromium, async (t) => {
  const buffer = (kib, times, more) => finished({ payload: "buffer", payloadSize: kib * 1024 }, times, more);
  const noisy = buffer(1024, { transfer: 1, postMessage: 1.5, atomics: 2 });
  noisy.result.methods[2].blocks = [0.5, 2, 2, 2, 2, 2];
  noisy.result.methods[0].percentiles.p99 = 50;
  const failed = [{ name: "json", status: "failed", reason: TEXT }];
  const outcomes = [
    buffer(1, { atomics: 1, transfer: 2 }),
    buffer(2, { atomics: 1, transfer: 1.02 }),
    buffer(4, { atomics: 1.04, transfer: 1, postMessage: 1.02 }),
    { files: [...noisy.files.slice(0, -1), { ...noisy.files.at(-1), text: JSON.stringify(noisy.result) }] },
    finished({ payloadFile: "z.json", payloadJson: "[1]" }, { postMessage: 1, stretto: 2 }, { failed }),
  ];
  const page = await open(t, { permissions: ["clipboard-read", "clipboard-write"] }, {}, folderOf(outcomes));
  const [own, buffers] = await page.locator(".family").all();
  const [small, large] = await buffers.locator(".picks div").allInnerTexts();
  assert.match(
    small,
    /^1 KiB to 4 KiB\s+shared memory with Atomics\s+At 2 KiB: no clear difference from postMessage with/,
  );
  assert.match(small, /At 4 KiB: place 3 of 3, and 1.04× as long as postMessage with transfer/);
  assert.match(
    large,
    /^1 MiB\s+postMessage with transfer in .* [µm]s\s+At 1 MiB: no clear difference from shared memory/,
  );
  const why = /At 1 MiB, postMessage has the lowest p99, and postMessage with transfer has 50.0 ms/;
  assert.match(await buffers.innerText(), why);
  assert.equal(await buffers.locator(".recipe a[href^='https://']").count(), 3);
  assert.match(await buffers.textContent(), /“Main thread held” is how long/);

  assert.match(await own.innerText(), /^Your data: z.json #\w+.*JSON string failed on z.json/s);
  await own.getByRole("button", { name: "Copy" }).first().click();
  await own.getByRole("button", { name: "Copied" }).waitFor();
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), recipeOf("postMessage").files["main.js"]);
});

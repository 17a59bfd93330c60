// Other origins, failed uploads, and entries that hang or crash.
import assert from "node:assert/strict";
import { test } from "node:test";
import { CSV_HEADER } from "../../dist/lab/results/format.js";
import { BRIEF, config, idle, inChromium, otherSite, visit } from "./driver.js";

/** Runs for minutes, a round trip at a time. */
const SLOW = { ...BRIEF, rate: 10, runs: 5000 };

const statuses = (sidecars) => sidecars().map(({ status }) => status);

async function consent(page, origin, answer) {
  await page.getByRole("dialog").getByText(origin).waitFor();
  await (answer ? page.click("#consent-yes") : page.keyboard.press("Enter"));
}

/** Waits until the workers of the entry `number` have started. */
async function reach(page, number) {
  await page.locator("#progress-count", { hasText: `Measuring ${number} ` }).waitFor();
  while (page.workers().length === 0) await page.waitForTimeout(20);
}

test(
  "loads a plan and its payload from another origin only after a yes, and follows no redirect",
  inChromium,
  async (t) => {
    const { open, sidecars } = await visit(t);
    const third = await otherSite(t);
    const plan = { test: "roundTrip", methods: ["postMessage"], runs: 10, payloadFile: "data.json" };
    const replies = { "/p/plan.json": { body: JSON.stringify(plan) }, "/p/data.json": { body: "[1]" } };
    const site = await otherSite(t, ({ url }) => replies[url] ?? { status: 302, location: third.origin });
    const ask = async (path, answer) => {
      const page = await open(`?testplan=${site.origin}${path}`);
      await consent(page, site.origin, answer);
      await idle(page);
      return page.textContent("#notices");
    };
    assert.match(await ask("/p/plan.json", false), /you did not allow/);
    assert.deepEqual(site.requests, []);
    assert.match(await ask("/moved", true), /redirects/);
    assert.deepEqual(third.requests, []);
    assert.equal(await ask("/p/plan.json", true), "");
    assert.deepEqual(
      sidecars().map(({ status, payload }) => [status, payload.label]),
      [["ok", "data.json"]],
    );
  },
);

test("uploads to another origin only after a yes, and a failed upload loses nothing", inChromium, async (t) => {
  const { open, url, stored, read } = await visit(t);
  let status = 500;
  const site = await otherSite(t, () => ({ status }));
  const page = await open(config({ ...BRIEF, csvEndpoint: `${site.origin}/dav/` }));
  await consent(page, site.origin, false);
  await idle(page);
  assert.match(await page.textContent("#unsent"), /1 result is not uploaded: at the last try, you did not allow/);
  assert.deepEqual(site.requests, []);

  await page.click("#retry");
  await consent(page, site.origin, true);
  await idle(page);
  assert.match(await page.textContent("#unsent"), /status 500/);

  status = 201;
  await page.goto(url);
  await idle(page);
  await page.click("#retry");
  await consent(page, site.origin, true);
  await idle(page);
  assert.equal(await page.isVisible("#unsent"), false);
  const [csv, sidecar] = site.requests.filter(({ method }) => method === "PUT").slice(-2);
  assert.match(csv.url, /^\/dav\/[\d_-]{19}_PostMessage_Latency_0Repeats_1Workers_10Runs_SerialDispatch_Raw\.csv$/);
  assert.deepEqual([csv.type, csv.body, sidecar.type], ["text/csv", read(stored(".csv")[0]), "application/json"]);
  assert.ok(csv.body.startsWith(CSV_HEADER));
});

test("results whose names are alike are all stored, from one page or from two", inChromium, async (t) => {
  const { open, context, url, stored, sidecars } = await visit(t);
  await context.addInitScript(() => {
    globalThis.Date = class extends Date {
      constructor(time = "2026-01-01T12:00:00Z") {
        super(time);
      }
    };
  });
  const link = config([BRIEF, BRIEF], { quick: "" });
  const page = await open(link);
  await idle(page);
  await page.click("#clear");
  await idle(page);
  await page.goto(url + link);
  await idle(page);
  assert.equal(stored(".csv").length, 4);
  assert.equal(new Set(sidecars().map(({ methods }) => methods[0].csv)).size, 4);
});

test("a hung and a failed entry are recorded, and the plan goes on", inChromium, async (t) => {
  const { open, context, sidecars } = await visit(t);
  const neverAnswers = async (route) => route.fulfill({ response: await route.fetch(), body: "" });
  await context.route("**/trip.worker.js", neverAnswers, { times: 1 });
  await context.route("**/stringify.worker.js", (route) => route.abort());
  const page = await open(config([{ ...BRIEF, timeout: 500 }, { test: "stringify" }, BRIEF], { quick: "" }));
  await idle(page);
  assert.deepEqual(statuses(sidecars), ["timed out", "failed", "ok"]);
  assert.match(await page.textContent("#results-summary"), /1 timed out, 1 failed, 1 ok/);
});

test("without shared memory the page says why, and shows what it skipped", inChromium, async (t) => {
  const { open, context } = await visit(t);
  await context.addInitScript(() => delete globalThis.SharedArrayBuffer);
  const page = await open(config({ ...BRIEF, methods: ["postMessage", "atomics"] }));
  await idle(page);
  assert.match(await page.textContent("#abilities"), /Shared memoryNoThis engine has no SharedArrayBuffer/);
  assert.match(await page.textContent(".skipped"), /atomics was skipped: .*SharedArrayBuffer/i);
});

for (const [how, sameLink] of [
  ["by its link", true],
  ["by a button", false],
]) {
  test(`after a crash the entry is recorded, and the plan is picked up ${how}`, inChromium, async (t) => {
    const { open, context, sidecars } = await visit(t);
    const link = config([BRIEF, SLOW, { ...BRIEF, runs: 11 }]);
    const doomed = await open(link);
    await reach(doomed, 2);
    (await context.newCDPSession(doomed)).send("Page.crash").catch(() => {});
    await doomed.waitForEvent("crash");
    await doomed.close();
    const page = await open(sameLink ? link : "");
    await idle(page);
    if (!sameLink) {
      assert.match(await page.textContent("#resume"), /crashed in entry 2.*1 of its 3 entries/);
      await page.click("#resume-go");
      await idle(page);
    }
    assert.deepEqual(statuses(sidecars), ["ok", "crashed", "ok"]);
  });
}

test("neither a second tab nor a reload counts as a crash", inChromium, async (t) => {
  const { open, sidecars } = await visit(t);
  const page = await open(config([BRIEF, SLOW]));
  await reach(page, 2);
  const second = await open();
  await idle(second);
  assert.match(await second.textContent("#notices"), /another tab/);
  await page.reload();
  await idle(page);
  assert.match(await page.textContent("#resume"), /stopped. 1 of its 2 entries/);
  assert.deepEqual(statuses(sidecars), ["ok"]);
});

test("where the browser forbids storage, the page says so and still measures", inChromium, async (t) => {
  const { open, context, sidecars } = await visit(t);
  await context.addInitScript(() => {
    indexedDB.open = () => {
      throw new Error("forbidden");
    };
  });
  const page = await open(config(BRIEF));
  await idle(page);
  assert.match(await page.textContent("#no-storage"), /forbidden/);
  assert.deepEqual(statuses(sidecars), ["ok"]);
});

test("when the server stops the plan pauses, and no entry is used up", inChromium, async (t) => {
  const { open, context, sidecars, stop, restart } = await visit(t);
  const stopsServer = async (route) => {
    await route.fulfill({ response: await route.fetch().finally(stop) });
  };
  await context.route("**/results/**/*.json", stopsServer, { times: 1 });
  const page = await open(config([BRIEF, { ...BRIEF, runs: 11 }, { ...BRIEF, runs: 12 }], { quick: "" }));
  await idle(page);
  assert.match(await page.textContent("#resume"), /server did not answer.*--port \d+.*2 of its 3 entries did not run/);
  assert.match(await page.textContent("#results-summary"), /: 1 ok\.$/);
  await restart();
  await page.click("#resume-go");
  await idle(page);
  assert.deepEqual(statuses(sidecars), ["ok", "ok", "ok"]);
});

test("a link in any letter case runs once, and leaves another plan's resume alone", inChromium, async (t) => {
  const { open, url, sidecars } = await visit(t);
  const page = await open(config(SLOW));
  await reach(page, 1);
  await page.click("#stop");
  await idle(page);
  await page.goto(`${url}?${new URLSearchParams({ testConfig: JSON.stringify(BRIEF), devise: "x" })}`);
  await idle(page);
  assert.match(await page.textContent("#ignored"), /"devise" is ignored.*device/);
  await page.reload();
  await idle(page);
  assert.deepEqual(statuses(sidecars), ["ok"]);
  assert.match(await page.innerText("#resume"), /stopped. 1 of its 1 entry did not run, from .*10 a second/);
  await page.click("#resume-drop");
  await page.waitForSelector("#resume", { state: "hidden" });
});

test("a second tab follows the first, and saves no empty zip", inChromium, async (t) => {
  const { open } = await visit(t);
  const second = await open();
  await idle(second);
  const first = await open(config(BRIEF));
  await idle(first);
  await second.locator("#results-summary", { hasText: "1 ok" }).waitFor();
  await first.click("#clear");
  await second.waitForSelector("#results", { state: "hidden" });
  // As if the click had come just before the news.
  await second.dispatchEvent("#download-all", "click");
  await second.locator("#notices", { hasText: "nothing to download" }).waitFor();
});

test("a plan's address that stalls leaves the page usable, and can be cancelled", inChromium, async (t) => {
  const site = await otherSite(t, () => new Promise(() => {}));
  const page = await (await visit(t)).open(`?testplan=${site.origin}/plan.json`);
  await consent(page, site.origin, true);
  assert.equal(await page.isEnabled("#find-out"), true);
  await page.click("#loading-stop");
  await idle(page);
  assert.deepEqual([await page.isVisible("#loading"), await page.textContent("#notices")], [false, ""]);
});

test("what an earlier release kept in the browser still opens", inChromium, async (t) => {
  const page = await (await visit(t)).open(config(BRIEF));
  await idle(page);
  await page.evaluate(async () => {
    const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const change = (await done(indexedDB.open("stretto-lab"))).transaction(["job", "results"], "readwrite");
    const [kept] = await done(change.objectStore("results").getAll());
    change.objectStore("results").put({ ...kept, wasHidden: true }, kept.id);
    const entries = [kept.result.entry, kept.result.entry];
    change.objectStore("job").put({ entries, quick: true, device: "Desk", store: true }, "job");
    change.objectStore("job").put({ next: 1 }, "cursor");
    await new Promise((resolve) => (change.oncomplete = resolve));
  });
  await page.reload();
  await idle(page);
  assert.match(await page.textContent("#result-list .badges"), /hidden tab/);
  await page.click("#resume-go");
  await idle(page);
  assert.match(await page.textContent("#results-summary"), /2 ok/);
  assert.equal(await page.isVisible("#resume"), false);
});

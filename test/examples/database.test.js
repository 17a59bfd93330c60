import assert from "node:assert/strict";
import { test } from "node:test";
import { bundleRoots } from "../../dist/lab/server/bundles.js";
import { startServer } from "../../dist/lab/server/index.js";
import { inChromium, serveLab, visit } from "../page/driver.js";
import { checkGuide } from "./kit.js";

const DEMO = "examples/database/";
const FIRST = ["[x] Open this page", "[ ] Open a second tab", "[ ] Tick this in that tab"];
const ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)";

/** Waits until the page shows these counts. */
const counts = (page, expected) =>
  page.waitForFunction(
    (expected) => Object.entries(expected).every(([id, n]) => document.getElementById(id)?.textContent === String(n)),
    expected,
  );
const ONE_TAB = { tabs: 1, queries: 1, statements: 1 };
const TWO_TABS = { tabs: 2, queries: 2, statements: 2 };

/** Waits until the page's list is this one. */
const listed = (page, expected) =>
  page.waitForFunction((expected) => {
    const line = (label) => `[${label.control.checked ? "x" : " "}] ${label.textContent.trim()}`;
    return [...document.querySelectorAll("#todos label")].map(line).join("\n") === expected.join("\n");
  }, expected);

async function add(page, text) {
  await page.fill("#text", text);
  await page.press("#text", "Enter");
}

async function ask(page, sql) {
  await page.fill("#sql", sql);
  await page.press("#ask button", "Enter");
}

test("database: two tabs see each other's changes, and a closed tab's live query ends", inChromium, async (t) => {
  const { open, context } = await visit(t, { viewport: { width: 360, height: 740 } });
  const first = await open();
  await first.click(`#demos a[href="/${DEMO}"]`);
  await counts(first, ONE_TAB);
  await checkGuide(first);
  const [second] = await Promise.all([context.waitForEvent("page"), first.click("text=Open a second tab >> nth=0")]);
  await counts(first, TWO_TABS);
  await listed(second, FIRST);

  const odd = `<b>'); DROP TABLE todos; --</b> é🥛${"w".repeat(80)}`;
  await add(second, odd);
  await listed(first, [...FIRST, `[ ] ${odd}`]);
  assert.equal(await first.evaluate(() => document.documentElement.scrollWidth), 360);
  await first.click("#remove-1");
  await listed(first, [...FIRST.slice(1), `[ ] ${odd}`]);
  await first.press("#tick-4", "Space");
  await listed(second, [...FIRST.slice(1), `[x] ${odd}`]);

  // Another filter is another live query, in place of the old one.
  await second.selectOption("#filter", "done");
  await listed(second, [`[x] ${odd}`]);
  await counts(second, TWO_TABS);
  // The box has been drawn anew, and has kept the focus.
  await first.keyboard.press("Space");
  await listed(second, []);

  await second.close();
  await counts(first, ONE_TAB);
  await add(first, "alone");
  await listed(first, [...FIRST.slice(1), `[ ] ${odd}`, "[ ] alone"]);
  assert.equal(await first.isVisible("#notice"), false);
});

test("database: statements are finalized, and bad SQL is explained and changes nothing", inChromium, async (t) => {
  const page = await (await visit(t)).open(DEMO);
  await counts(page, ONE_TAB);
  await page.$eval("#statements", (figure) => {
    globalThis.seen = [];
    const note = ({ addedNodes }) => globalThis.seen.push(addedNodes[0].data);
    new MutationObserver((changes) => changes.forEach(note)).observe(figure, { childList: true });
  });
  await ask(page, `SELECT count(*) AS "<i>", '<b>', NULL FROM todos`);
  await page.waitForSelector("#answer >> text=1 row");
  assert.deepEqual(await page.locator("th, td").allTextContents(), ["<i>", "'<b>'", "NULL", "3", "<b>", "NULL"]);
  await counts(page, ONE_TAB);
  assert.deepEqual(await page.evaluate(() => globalThis.seen), ["2", "1"]);

  for (const [sql, reason] of [
    ["SELEC 1", 'near "SELEC": syntax error'],
    ["DROP TABLE todos", "Only SELECT is allowed here."],
    ['SELECT * FROM "<b>"', "no such table: <b>"],
    ["PRAGMA query_only = 1", "Only SELECT is allowed here."],
    ["-- nothing", "Cannot prepare empty SQL."],
    // These fail once they have been prepared.
    ["VACUUM", "Only SELECT is allowed here."],
    ["SELECT json('{')", "malformed JSON"],
    [`${ENDLESS} SELECT i FROM n`, "It has more than 10000 rows. Add a LIMIT."],
    [`${ENDLESS} SELECT count(*) FROM n`, "It was stopped after 1000 ms."],
  ]) {
    await page.$eval("#refusal", (refusal) => refusal.replaceChildren());
    await ask(page, sql);
    assert.equal(await page.textContent("#refusal:visible:not(:empty)"), `That SQL did not run. ${reason}`);
    assert.equal(await page.textContent("#answer"), "");
    await counts(page, ONE_TAB);
  }

  await add(page, "still here");
  await listed(page, [...FIRST, "[ ] still here"]);
  await ask(page, "SELECT * FROM todos");
  await page.waitForSelector("#answer >> text=4 rows");
  assert.equal(await page.isVisible("#refusal"), false);
});

test("database: the page says why it cannot start", inChromium, async (t) => {
  const page = await (await visit(t)).context.newPage();
  const expectNotice = async (files, expected) => {
    const { origin, close } = await startServer({ files, roots: bundleRoots() });
    t.after(close);
    await page.goto(`${origin}/${DEMO}`);
    assert.match(await page.innerText("#notice:visible"), expected);
    assert.equal(await page.isDisabled("#text"), true);
  };
  await expectNotice({ [`/${DEMO}worker.js`]: 'import "./missing.js";' }, /worker failed\. .* in a clone\.$/);
  await expectNotice({ [`/${DEMO}sqlite3.wasm`]: "damaged" }, /worker failed\. SQLite did not load .*WebAssembly/);
  await page.addInitScript(() => delete globalThis.SharedWorker);
  await expectNotice({}, /^This browser has no SharedWorker/);
});

test("database: the lab lets this worker alone compile WebAssembly", async (t) => {
  const { url } = await serveLab(t);
  const policyOf = async (path) => (await fetch(url + path, { method: "HEAD" })).headers.get("Content-Security-Policy");
  const strict = await policyOf("");
  assert.doesNotMatch(strict, /unsafe/);
  for (const path of [DEMO, `${DEMO}main.js`, "examples/rows/worker.js"]) assert.equal(await policyOf(path), strict);
  assert.deepEqual((await policyOf(`${DEMO}worker.js`)).split(" 'wasm-unsafe-eval'").join(""), strict);
});

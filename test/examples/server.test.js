import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { get } from "node:http";
import { connect } from "node:net";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { poster, thumbnail } from "../../examples/server/render.js";
import { inChromium, visit } from "../page/driver.js";
import { above, checkGuide, choose, figuresAfterSwitch, MODES, shows } from "./kit.js";

const SCRIPT = fileURLToPath(new URL("../../examples/server/server.js", import.meta.url));
const CAPTION = `</text><b>"é" & 'x'`;

async function start() {
  const child = spawn(process.execPath, [SCRIPT], { stdio: ["ignore", "pipe", "inherit"] });
  const printed = await Promise.race([once(child.stdout, "data"), once(child, "exit")]);
  assert.match(String(printed), /^Open http:\/\/127\.0\.0\.1:\d+\//);
  return { child, origin: /http\S+/.exec(printed)[0] };
}

/** The value of one series in the server's `/metrics`. */
async function metric(origin, series) {
  const lines = (await (await fetch(`${origin}metrics`)).text()).split("\n");
  return Number(lines.find((line) => line.startsWith(`${series} `))?.slice(series.length));
}

let child;
let origin;
before(async () => {
  ({ child, origin } = await start());
});
after(() => child.kill());

const ask = (path, caption) => fetch(`${origin}${path}?${new URLSearchParams({ caption })}`);

test("both modes render what the plain code does, with thumbnails among posters", async () => {
  const expected = { poster: poster(CAPTION), thumbnail: thumbnail(CAPTION) };
  for (const mode of MODES) {
    const pictures = ["poster", "poster", "poster", "thumbnail", "thumbnail"].map(async (picture) => {
      const body = await (await ask(`${mode}/${picture}`, CAPTION)).text();
      assert.ok(body === expected[picture], `the ${picture} differs in ${mode}`);
    });
    await Promise.all(pictures);
  }
});

test("/metrics has the pool's figures, which a scrape does not change", async () => {
  const COMPLETED = 'stretto_pool_calls_total{outcome="completed"}';
  const before = await metric(origin, COMPLETED);
  await (await ask("stretto/thumbnail", "")).text();
  assert.equal(await metric(origin, COMPLETED), before + 1);
  assert.equal(await metric(origin, COMPLETED), before + 1);
  assert.equal(await metric(origin, 'stretto_pool_calls_total{outcome="rejected"}'), 0);
  assert.equal(await metric(origin, "stretto_pool_workers"), 2);
  assert.ok((await metric(origin, 'render_duration_seconds_count{mode="stretto",picture="thumbnail"}')) > 0);
});

const withSignals = { skip: process.platform === "win32" && "Windows has no SIGTERM", timeout: 15_000 };

test("at SIGTERM, the requests under way are answered whole, and the process exits with 0", withSignals, async (t) => {
  const { child, origin } = await start();
  t.after(() => child.kill("SIGKILL"));
  const exited = once(child, "exit");
  const silent = connect(Number(new URL(origin).port), "127.0.0.1").on("error", () => {});
  t.after(() => silent.destroy());
  const responses = Array.from({ length: 4 }, () => fetch(`${origin}stretto/poster?caption=last`));
  const bodies = responses.map(async (response) => (await response).text());
  // Two workers have a poster each, and two more posters wait. A scrape also leaves an idle connection behind.
  while ((await metric(origin, "stretto_pool_queued_calls")) < 2);
  child.kill("SIGTERM");

  const expected = poster("last");
  for (const body of await Promise.all(bodies)) assert.ok(body === expected, "a poster differs");
  const connections = (await Promise.all(responses)).map(({ headers }) => headers.get("connection"));
  assert.ok(connections.includes("close"), "all were answered before the signal");
  assert.deepEqual(await exited, [0, null]);
});

test("bad requests and bad ports are refused with the cause", async () => {
  for (const caption of ["x".repeat(41), "\0"]) {
    const response = await ask("stretto/thumbnail", caption);
    assert.deepEqual([response.status, /A caption has/.test(await response.text())], [400, true]);
  }
  assert.equal((await ask("stretto/constructor", "")).status, 404);
  const [response] = await once(get(origin, { path: "//" }), "response");
  assert.equal(response.resume().statusCode, 400);

  for (const [port, cause] of [
    ["http", /must be a number/],
    [new URL(origin).port, /already in use/],
  ]) {
    const { status, stderr } = spawnSync(process.execPath, [SCRIPT, port], { encoding: "utf8", timeout: 60_000 });
    assert.equal(status, 1);
    assert.match(stderr, cause);
  }
});

test("the page loads the server in both modes, and a caption stays text", inChromium, async (t) => {
  const page = await (await visit(t)).context.newPage();
  await page.goto(origin);
  await page.fill("#caption", CAPTION);
  await page.click("#load");
  for (const mode of MODES) {
    const served = page.waitForResponse((response) => response.url().includes(`/${mode}/poster`) && response.ok());
    await choose(page, mode);
    await served;
    for (const id of ["rate", "p50", "p99"]) await above(page, id, 0);
  }
  const caption = await page.locator("#poster:visible").evaluate(async ({ src }) => {
    const svg = new DOMParser().parseFromString(decodeURIComponent(src.split(",")[1]), "image/svg+xml");
    return svg.querySelector("text").textContent;
  });
  assert.equal(caption, CAPTION);
  assert.equal(await page.isVisible("#notice"), false);
});

test("the page outlives failed requests, and one mode's requests do not delay the other's", inChromium, async (t) => {
  const page = await (await visit(t)).context.newPage();
  await page.goto(origin);
  await checkGuide(page);
  assert.equal(await page.locator("a:visible").count(), 0, "its server knows of no lab");
  for (const [fail, notice] of [
    [(route) => route.abort(), "The server did not answer"],
    [(route) => route.fulfill({ status: 503, body: "Full." }), "The server answered 503: Full."],
  ]) {
    await page.route("**/thumbnail?*", fail);
    await shows(page, "notice", notice);
  }
  await page.unrouteAll();
  await page.waitForSelector("#notice", { state: "hidden" });
  await above(page, "p50", 0);

  let hold;
  const plainRequest = new Promise((resolve) => {
    hold = resolve;
  });
  await page.route("**/plain/*", hold);
  assert.deepEqual(await figuresAfterSwitch(page, ["p50", "p99", "late", "rate"]), ["–", "–", "–", "–"]);
  const held = await plainRequest;
  await shows(page, "late", /^1 of 1$/);
  const events = [];
  page.on("request", (request) => request.url().includes("/stretto/") && events.push("stretto asked"));
  await choose(page, "stretto");
  await page.evaluate(() => new Promise(requestAnimationFrame));
  events.push("plain answered");
  await held.continue();
  await above(page, "p50", 0);
  assert.deepEqual(events.slice(0, 2), ["plain answered", "stretto asked"]);
});

test("served by the lab, the page says how to start its server, and links to that lab", inChromium, async (t) => {
  const { open, url } = await visit(t);
  const page = await open("examples/server/");
  assert.equal(await page.locator("a:visible").evaluate(({ href }) => href), `${url}#demos`);
  assert.match(await page.innerText("#notice:visible"), /node examples\/server\/server\.js/);
});

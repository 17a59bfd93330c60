import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { readOptions } from "../../dist/cli/lab.js";
import { parsePlan } from "../../dist/lab/plan/index.js";
import { startLab } from "../../dist/lab/server/lab.js";
import { namesOf } from "../../dist/lab/server/network.js";

const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const NAME = "2024-07-07_20-48-19_Atomics_Blob_1KiB_5Repeats_2Workers_500Runs_ShuffledDispatch_Raw.csv";
const CSV = "Test Repeat;Worker ID;Run ID;Roundtrip;to Worker;from Worker\n0;1;1;0.04;0.02;0.02\n";
const FIREFOX_ON_ANDROID = "Mozilla/5.0 (Android 14; Mobile; rv:128.0) Gecko/128.0 Firefox/128.0";

function temporary(t) {
  const folder = mkdtempSync(join(tmpdir(), "stretto-lab-"));
  t.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((found) => found.isFile())
    .map(({ name }) => name);

/** Sends a path and headers exactly as written. The certificate is the test's own, self-signed. */
function ask(origin, path, { body, ...options } = {}) {
  return new Promise((resolve, reject) => {
    const client = origin.startsWith("https") ? https : http;
    const sent = client.request(
      origin,
      { path, agent: false, rejectUnauthorized: false, ...options },
      async (response) => {
        const certificate = response.socket.getPeerCertificate?.().raw;
        resolve({ status: response.statusCode, headers: response.headers, certificate, body: await text(response) });
      },
    );
    sent.on("error", reject).end(body);
  });
}

async function serve(t, options) {
  const folder = temporary(t);
  const out = join(folder, "out");
  const lab = await startLab({ out, ...options });
  t.after(lab.close);
  const { origin, searchParams } = new URL(lab.urls[0]);
  const put = (path, body = CSV, headers = {}) =>
    ask(origin, `/results/${path}`, { method: "PUT", body, headers: { "Content-Type": "text/csv", ...headers } });
  return { lab, folder, out, origin, put, token: searchParams.get("token") };
}

test("serves the page isolated and under a policy, and the thesis's plans by their names", async (t) => {
  const { origin } = await serve(t);
  assert.match(origin, /^http:\/\/127\.0\.0\.1:/);
  for (const path of ["/?testplan=blob", "/assets/trip.worker.js"]) {
    const { status, headers } = await ask(origin, path);
    assert.deepEqual([status, headers["cross-origin-embedder-policy"]], [200, "require-corp"]);
    assert.match(headers["content-security-policy"], /default-src 'none'; script-src 'self';/);
    assert.doesNotMatch(headers["content-security-policy"], /unsafe/);
    assert.match(headers["content-security-policy"], /frame-src 'self';.*frame-ancestors 'self'$/);
  }
  assert.equal(parsePlan((await ask(origin, "/blobTestplan.json")).body).length, 84);
});

test("files an upload by device, browser and test, from its path or else its agent and name", async (t) => {
  const { out, put } = await serve(t);
  const folders = { "": "Android/firefox", "My%20phone/": "My phone/firefox", "T%C3%A9l/nightly/": "Tél/nightly" };
  for (const [given, expected] of Object.entries(folders)) {
    assert.equal((await put(given + NAME, CSV, { "User-Agent": FIREFOX_ON_ANDROID })).status, 201);
    assert.equal(readFileSync(join(out, expected, "blob/atomicsBlob", NAME), "utf8"), CSV);
  }
});

test("overwrites no result, even in a race, and takes the same file twice", async (t) => {
  const { out, put } = await serve(t);
  const bodies = Array.from({ length: 8 }, (_, run) => `${CSV}0;1;${run + 2};1;1;0\n`);
  const replies = await Promise.all(bodies.map((body) => put(NAME, body)));
  assert.deepEqual(replies.map(({ status }) => status).sort(), [201, ...Array(7).fill(409)]);
  const winner = replies.findIndex(({ status }) => status === 201);
  assert.equal((await put(NAME, bodies[winner])).status, 200);
  assert.equal(readFileSync(join(out, replies[winner].body), "utf8"), bodies[winner]);
  assert.deepEqual(filesIn(out), [NAME]);
});

test("refuses odd names, wrong types, foreign senders and large files, and writes nothing", async (t) => {
  const { folder, put } = await serve(t, { limit: 1000 });
  const names = ["..%2fa.csv", "..%5ca.csv", "C:/a.csv", "a%00.csv", ".a.csv", "a.html", "nul.csv", "con/a.csv", ""];
  for (const name of [...names, "a./b.csv", "a/b/c/d/e/f.csv", `${"a".repeat(300)}.csv`, "a.csv:stream"]) {
    assert.equal((await put(name)).status, 400, name);
  }
  const json = { "Content-Type": "application/json" };
  const refusals = [
    [404, "../a.csv"],
    [400, NAME, ""],
    [400, "a.json", "{}", json],
    [400, "a.json", '{"format":"stretto-lab-result","version":99}', json],
    [415, NAME, CSV, { "Content-Type": "text/html" }],
    [413, NAME, "0".repeat(1001)],
    [413, NAME, "0".repeat(1001), { "Transfer-Encoding": "chunked" }],
    [403, NAME, CSV, { Origin: "http://127.0.0.1:1" }],
    [403, NAME, CSV, { Host: "lab.example" }],
  ];
  for (const [status, ...request] of refusals) assert.equal((await put(...request)).status, status, `${request}`);
  assert.deepEqual(readdirSync(folder, { recursive: true }), ["out"]);
});

test("writes through no link", { skip: process.platform === "win32" && "links need privileges" }, async (t) => {
  const { folder, out, put } = await serve(t);
  const outside = join(folder, "outside");
  mkdirSync(outside);
  mkdirSync(join(out, "a/b/c/d"), { recursive: true });
  symlinkSync(outside, join(out, "a/linked"));
  symlinkSync(join(outside, "new.csv"), join(out, "a/b/c/d/dangling.csv"));
  assert.equal((await put(`a/linked/${NAME}`)).status, 403);
  assert.equal((await put("a/b/c/d/dangling.csv")).status, 409);
  assert.deepEqual(readdirSync(outside), []);
});

test("with a host it speaks HTTPS, and only to those who have the token", async (t) => {
  const { lab, out, origin, put, token } = await serve(t, { host: "127.0.0.1" });
  assert.match(lab.urls[0], /^https:\/\/127\.0\.0\.1:\d+\/\?token=[\w-]{22}$/);
  for (const path of ["/", "/?token=", "/?token=wrong", "/assets/lab.page.js", "/blobTestplan.json"]) {
    assert.equal((await ask(origin, path)).status, 401, path);
  }
  assert.equal((await put(NAME)).status, 401);
  assert.deepEqual(filesIn(out), []);

  const page = await ask(origin, `/?token=${token}`);
  const certificate = new X509Certificate(page.certificate);
  assert.deepEqual([certificate.fingerprint256, certificate.checkIP("127.0.0.1")], [lab.fingerprint, "127.0.0.1"]);
  const [Cookie] = page.headers["set-cookie"][0].split(";");
  assert.equal((await put(NAME, CSV, { Cookie: `${Cookie}x` })).status, 401);
  assert.equal((await put(NAME, CSV, { Cookie, Origin: origin.replace("https", "http") })).status, 403);
  assert.equal((await put(NAME, CSV, { Cookie, Origin: origin })).status, 201);
  assert.equal((await put(NAME, CSV, { Authorization: `Bearer ${token}` })).status, 200);
});

test("a bare --host means every address, and a home network's is offered first", () => {
  const hosts = [[], ["--host"], ["--host", "--port", "0"], ["--host", "::1"]].map((args) => readOptions(args).host);
  assert.deepEqual(hosts, [undefined, "0.0.0.0", "0.0.0.0", "::1"]);
  const card = (address, internal = false) => [{ address, internal, family: "IPv4" }];
  const cards = { lo: card("127.0.0.1", true), docker: card("172.17.0.1"), wifi: card("192.168.1.5") };
  assert.deepEqual(namesOf("0.0.0.0", cards), ["192.168.1.5", "172.17.0.1", "127.0.0.1", "localhost"]);
});

test("the command names what is wrong, with its exit code", async (t) => {
  const { folder, out, origin } = await serve(t);
  writeFileSync(join(folder, "file"), "");
  const cases = [
    [["--help"], 0, /--host \[ADDRESS\]/],
    [["--port", "70000"], 2, /--port takes 0 to 65535/],
    [["--host", "https://127.0.0.1"], 2, /no scheme or port/],
    [["--prot", "1"], 2, /--prot/],
    [["--port", new URL(origin).port, "--out", out], 1, /is in use/],
    [["--port", "0", "--out", join(folder, "file")], 1, /a file is in the way/],
  ];
  for (const [args, code, words] of cases) {
    const child = spawn(process.execPath, [MAIN, "lab", ...args]);
    const [printed, errors, [exit]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
    assert.match(printed + errors, words);
    assert.equal(exit, code, `${args}`);
  }
});

test("the command prints a link that works and a QR code, and stops when asked", async (t) => {
  const child = spawn(process.execPath, [MAIN, "lab", "--port", "0", "--host", "127.0.0.1", "--out", temporary(t)]);
  t.after(() => child.kill());
  let printed = "";
  for await (const chunk of child.stdout.setEncoding("utf8").iterator({ destroyOnReturn: false })) {
    printed += chunk;
    if (printed.includes("Ctrl+C")) break;
  }
  const { origin, search } = new URL(/https:\S+/.exec(printed)[0]);
  assert.equal((await ask(origin, `/${search}`)).status, 200);
  assert.match(printed, /([█▀▄ ]{30,}\n){15}/);
  child.kill("SIGINT");
  const [code] = await once(child, "exit");
  if (process.platform !== "win32") assert.equal(code, 0);
});

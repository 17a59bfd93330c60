import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { HttpError } from "../../dist/lab/server/http.js";
import { startServer } from "../../dist/lab/server/index.js";

/** Starts a server, and gives a client that sends paths and headers exactly as written. */
async function serve(t, options) {
  const { origin, close } = await startServer(options);
  t.after(close);
  const ask = (path, { chunks = [], ...rest } = {}) =>
    new Promise((resolve, reject) => {
      const sent = request(origin, { path, agent: false, ...rest }, async (response) => {
        resolve({ status: response.statusCode, headers: response.headers, body: await text(response) });
      });
      for (const chunk of chunks) sent.write(chunk);
      sent.on("error", reject).end();
    });
  return { origin, ask };
}

test("serves files and folders, and nothing outside them", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "stretto-server-"));
  t.after(() => rmSync(folder, { recursive: true }));
  mkdirSync(join(folder, "site/inner"), { recursive: true });
  writeFileSync(join(folder, "site/inner/a b.js"), "inside");
  writeFileSync(join(folder, "site-notes.txt"), "outside");
  symlinkSync(folder, join(folder, "site/link"), "junction");
  const { origin, ask } = await serve(t, { files: { "/index.html": "home" }, roots: { "/s": join(folder, "site") } });

  assert.match(origin, /^http:\/\/127\.0\.0\.1:\d+$/);
  assert.equal((await ask("/")).body, "home");
  const script = await ask("/s/inner/a%20b.js?query");
  assert.deepEqual([script.body, script.headers["content-type"]], ["inside", "text/javascript; charset=utf-8"]);
  writeFileSync(join(folder, "site/.100% #1.wasm"), "odd");
  const odd = await ask("/s/.100%25%20%231.wasm", { headers: { range: "bytes=2-1" } });
  assert.deepEqual(
    [odd.body, odd.headers["content-type"], odd.headers["cache-control"]],
    ["odd", "application/wasm", "no-store"],
  );
  const head = await ask("/s/inner/a%20b.js", { method: "HEAD" });
  assert.deepEqual([head.status, head.body], [200, ""]);
  for (const way of ["../", "..%2f", "%2e%2e%2f", "..%5c", "link/", `${folder}/`, "%00"]) {
    assert.equal((await ask(`/s/${way}site-notes.txt`)).status, 404, way);
  }
  assert.equal((await ask("/s/inner")).status, 404);
  assert.equal((await ask("/", { method: "POST" })).status, 404);
  assert.equal((await ask("/%zz")).status, 400);
});

test("refuses another Host or Origin before any route runs", async (t) => {
  let calls = 0;
  const { origin, ask } = await serve(t, { routes: [() => ({ body: String(++calls) })] });
  const { port } = new URL(origin);
  const foreign = [{ host: `other.test:${port}` }, { origin: "http://other.test" }, { origin: "null" }];
  for (const headers of foreign) assert.equal((await ask("/", { headers })).status, 403);
  assert.equal((await ask("/", { headers: { origin } })).body, "1");
  assert.equal((await ask("/", { headers: { host: `localhost:${port}` } })).body, "2");
});

test("the isolation headers are on every response, or on none", async (t) => {
  for (const isolated of [true, false]) {
    const { ask } = await serve(t, { isolated, files: { "/a.js": "" } });
    for (const path of ["/a.js", "/missing"]) {
      const { headers } = await ask(path);
      assert.equal(headers["cross-origin-opener-policy"], isolated ? "same-origin" : undefined);
      assert.equal(headers["cross-origin-embedder-policy"], isolated ? "require-corp" : undefined);
    }
  }
});

test("a body is bounded, whether or not its length is declared", async (t) => {
  const { ask } = await serve(t, { routes: [async ({ body }) => ({ body: await body(4) })] });
  assert.equal((await ask("/", { method: "POST", chunks: ["ab", "cd"] })).body, "abcd");
  for (const headers of [{}, { "content-length": 5 }]) {
    const { status, body } = await ask("/", { method: "POST", headers, chunks: ["abc", "de"] });
    assert.deepEqual([status, body], [413, "The body is larger than the limit of 4 bytes."]);
  }
});

test("a route can pass, refuse or fail, and the server goes on", async (t) => {
  const guard = ({ query }) => {
    if (query.has("refuse")) throw new HttpError(401, "refused");
    if (query.has("fail")) throw new Error("broken");
  };
  const { ask } = await serve(t, { routes: [guard], files: { "/a": "served" } });
  const answers = [await ask("/a?refuse"), await ask("/a?fail"), await ask("/a")];
  assert.deepEqual(
    answers.map(({ status, body }) => `${status} ${body}`),
    ["401 refused", "500 broken", "200 served"],
  );
});

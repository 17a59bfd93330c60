// A user's first minutes, which must go the same way however the package was installed.
import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { get } from "node:https";
import { join } from "node:path";
import { test } from "node:test";
import { addFixture, CHECKOUT, node, printed, readText, run, serve } from "./kit.js";

const COMMAND = "node_modules/.bin/stretto";

export function testFirstSteps(project) {
  addFixture(project, "newcomer", "src");

  test("a call to a worker is answered, and the process ends", async () => {
    assert.deepEqual(await printed(project, "src/call.js"), { sum: 3, transport: "shared" });
  });

  test("a marked job is preempted under stretto/register and after stretto compile, and not otherwise", async () => {
    const outcome = (preempted) => ({ sum: 500000500000, preempted });
    assert.deepEqual(await printed(project, "src/job.js"), outcome(false));
    assert.deepEqual(await printed(project, "--import", "stretto/register", "src/job.js"), outcome(true));
    await node(project, COMMAND, "compile", "src", "--out", "build");
    assert.deepEqual(await printed(project, "build/job.js"), outcome(true));
  });

  test("npx finds the command", async () => {
    const { stdout } = await run(project, "npx", "--no", "--offline", "--", "stretto", "--version");
    assert.equal(stdout.trim(), JSON.parse(readText(CHECKOUT, "package.json")).version);
  });

  test("stretto bench measures, and stretto report draws it", async () => {
    const { stdout } = await node(project, COMMAND, "bench", "src/plan.json", "--quick");
    assert.match(stdout, /^1 ok, in /m);
    const { stdout: figures } = await node(project, COMMAND, "report", "results", "--json");
    assert.match(figures, /postMessage/);
    assert.match(readText(project, "results/report.html"), /postMessage.*\/\/ @observablehq\/plot \S+ \(ISC\)/s);
  });

  test("the app patterns run on the installed package, without comlink", async () => {
    const plan = join(project, "src/patterns.json");
    writeFileSync(plan, JSON.stringify({ test: "patterns", timeBox: 1 }));
    const { stdout } = await node(project, COMMAND, "bench", plan, "--out", "patterns");
    assert.match(stdout, /^Skipped comlink: .*\n1 ok, in /m);
  });

  test("stretto lab --host makes a certificate, and draws its link", async (t) => {
    const { url, output } = await serve(
      t,
      project,
      join(project, COMMAND),
      "lab",
      "--host",
      "127.0.0.1",
      "--port",
      "0",
    );
    const [{ socket }] = await once(get(url, { rejectUnauthorized: false }), "response");
    const { fingerprint256 } = socket.getPeerCertificate();
    socket.destroy();
    assert.match(output(), new RegExp(`█.*${fingerprint256}`, "s"));
  });

  test("stretto lab serves its page, the demos that it links to, and what they load", async (t) => {
    const { url } = await serve(t, project, join(project, COMMAND), "lab", "--port", "0");
    const paths = new Set(["/"]);
    for (const path of paths) {
      const response = await fetch(new URL(path, url));
      assert.equal(response.status, 200, path);
      assert.equal(response.headers.get("Cross-Origin-Embedder-Policy"), "require-corp");
      const text = await response.text();
      if (!path.endsWith("/")) continue;
      for (const [, link] of text.matchAll(/(?:href|src)="([^":#?]+)"/g))
        paths.add(new URL(link, response.url).pathname);
    }
    assert.ok(paths.has("/assets/lab.page.js"));
    assert.ok([...paths].some((path) => /^\/examples\/.*\.js$/.test(path)));
  });
}

// What a worker has printed reaches the process's stdout and stderr, however the program ends.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { commandFor, missingRuntime, RUNTIMES } from "../harness/runtimes.js";

const SCRIPT = fileURLToPath(new URL("./printing.js", import.meta.url));
/** More than a pipe holds, and than a worker posts one by one. */
const MANY = 10_000;

const folder = mkdtempSync(join(tmpdir(), "stretto-output-"));
after(() => rmSync(folder, { recursive: true }));

/** Runs the scenario, which must end by itself, and gives its stdout and stderr. */
function run(runtime, scenario) {
  const paths = scenario.files ? ["out", "err"].map((name) => join(folder, name)) : undefined;
  const files = paths?.map((path) => openSync(path, "w"));
  const stdio = ["ignore", ...(files ?? ["pipe", "pipe"])];
  const options = { stdio, encoding: "utf8", timeout: 20_000, maxBuffer: 2 ** 28 };
  const { status, stdout, stderr } = spawnSync(...commandFor(runtime, [SCRIPT, JSON.stringify(scenario)], options));
  for (const file of files ?? []) closeSync(file);
  const printed = paths?.map((path) => readFileSync(path, "utf8")) ?? [stdout, stderr];
  assert.equal(status, 0, printed[1].slice(-1000));
  return printed;
}

function assertWhole(runtime, scenario) {
  const printed = run(runtime, scenario);
  for (const [index, word] of ["out", "err"].entries()) {
    const expected = Array.from({ length: scenario.lines ?? 20 }, (_, line) => `${word} ${line}\n`).join("");
    assert.ok(printed[index] === expected, `std${word} has ${printed[index].length} of ${expected.length} characters`);
  }
}

const IN_EVERY_RUNTIME = {
  "much output, as the program ends": { lines: MANY },
  "much output of a blocking call, to files": { lines: MANY, way: "sync", files: true },
  "a pool that is closed": { pool: true, ending: "close" },
  "a worker's worker": { nested: "call" },
  "a worker that is stuck, and terminated": { method: "printAndHang", ending: "terminate" },
};

const IN_NODE = {
  "a notification, by messages": { way: "notify", transport: "message", lines: 2000 },
  "a notification, and close()": { way: "notify", ending: "close" },
  "a pool that is left open": { pool: true, transport: "message" },
  "a pool's retiring worker": { pool: true, ending: "retire" },
  "output from before expose()": { method: "nothing", early: true },
  "output after `closed`": { method: "printAtClose", ending: "close" },
  "a corked stream": { method: "printCorked" },
  "a pipeline in the worker": { method: "pipe", lines: MANY },
  "a worker's worker, called blocking, and close()": { nested: "sync", ending: "close", lines: MANY },
  "streams that the app reads, and close()": { captured: "read", ending: "close" },
  "process.exit(), to files": { ending: "exit", files: true, lines: 2000 },
};

for (const runtime of RUNTIMES) {
  const options = { skip: missingRuntime(runtime) };
  for (const [name, scenario] of Object.entries({ ...IN_EVERY_RUNTIME, ...(runtime === "node" && IN_NODE) })) {
    test(`${runtime}: ${name}`, options, () => assertWhole(runtime, scenario));
  }
  test(`${runtime}: streams that nobody reads do not keep the process alive`, options, () => {
    run(runtime, { captured: "unread" });
  });
}

test("a worker that never stops printing does not hold up close()", () => {
  run("node", { method: "printForEver", ending: "close", files: true });
});

test("a worker's stdout still says when it is full", () => {
  const writes = Number(run("node", { method: "fill", captured: "unread" })[0]);
  assert.ok(writes > 1 && writes < 1000, `it took ${writes} writes`);
});

import { relative, resolve } from "node:path";
import { run } from "node:test";
import { inspect } from "node:util";

/** How long one file may take, in ms. The longest installs the tarball in each app, and builds them. */
const FILE_TIMEOUT = 720_000;

/** Runs a test file on node:test, in a process of its own, and counts its tests into the tally. */
export async function runTestFile(tally, file) {
  const path = relative(".", file);
  const start = performance.now();
  let passed = 0;
  let stderr = "";
  for await (const { type, data } of run({ files: [file], timeout: FILE_TIMEOUT })) {
    if (type === "test:stderr") stderr += data.message;
    if (type !== "test:pass" && type !== "test:fail") continue;

    // A file stands for itself only if it crashed or declared no test.
    const isFile = resolve(data.name) === file;
    const name = isFile ? path : `${relative(".", data.file ?? ".")}: ${data.name}`;
    const { error } = data.details;
    const excuse = data.skip ?? data.todo;
    if (excuse) tally.skip(name, excuse === true ? "no reason given" : excuse);
    else if (isFile) tally.fail(name, `${error?.message ?? "It declares no test."}\n${stderr}`.trim());
    else if (error && error.failureType !== "subtestsFailed") tally.fail(name, explain(error.cause ?? error));
    else if (!error && data.details.type !== "suite") passed++;
  }
  tally.passed += passed;
  console.log(`${path.padEnd(44)} ${passed} ok (${((performance.now() - start) / 1000).toFixed(1)} s)`);
}

function explain(error) {
  const text = typeof error === "string" ? error : inspect(error);
  return text.replace(/^\s+at .*\bnode:.*\d\)?\n/gm, "");
}

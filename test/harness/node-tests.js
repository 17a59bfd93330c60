import { relative, resolve } from "node:path";
import { run } from "node:test";
import { inspect } from "node:util";

/** Many files wait for browsers and child processes, so this many keep two cores busy. */
const CONCURRENT_FILES = 3;

/** How long one file may take, in ms. The longest installs the tarball in each app, and builds them. */
const FILE_TIMEOUT = 480_000;

/** Runs test files on node:test, each in its own process, and counts their tests into the tally. */
export async function runNodeTests(tally, files) {
  const passedBefore = tally.passed;
  const stderr = new Map();
  for await (const { type, data } of run({ files, concurrency: CONCURRENT_FILES, timeout: FILE_TIMEOUT })) {
    if (type === "test:stderr") stderr.set(data.file, (stderr.get(data.file) ?? "") + data.message);
    if (type !== "test:pass" && type !== "test:fail") continue;

    // A file stands for itself only if it crashed or declared no test.
    const isFile = files.includes(resolve(data.name));
    const name = isFile ? relative(".", data.name) : `${relative(".", data.file ?? ".")}: ${data.name}`;
    const { error } = data.details;
    const excuse = data.skip ?? data.todo;
    if (excuse) tally.skip(name, excuse === true ? "no reason given" : excuse);
    else if (isFile)
      tally.fail(name, `${error?.message ?? "It declares no test."}\n${stderr.get(data.file) ?? ""}`.trim());
    else if (error && error.failureType !== "subtestsFailed") tally.fail(name, explain(error.cause ?? error));
    else if (!error && data.details.type !== "suite") tally.passed++;
  }
  console.log(`${`${files.length} test files`.padEnd(24)} ${tally.passed - passedBefore} ok`);
}

function explain(error) {
  const text = typeof error === "string" ? error : inspect(error);
  return text.replace(/^\s+at .*\bnode:.*\d\)?\n/gm, "");
}

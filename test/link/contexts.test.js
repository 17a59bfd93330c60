import assert from "node:assert/strict";
import { test } from "node:test";
import { skipWithout } from "../harness/browsers.js";
import { RUNTIMES, runScript } from "../harness/runtimes.js";

const SCRIPT = new URL("contexts.js", import.meta.url);

/** Three requests run at once, with the stores "a", "b" and "c". */
const OWN = "a,b,c";
const NONE = "none,none,none";

const ON_BOTH = {
  "a callback": OWN,
  "a callback, after an await": OWN,
  "a callback that is called late": OWN,
  "one function that every request sends": OWN,
  "a generator that was sent": OWN,
  "the code after a call": OWN,
  "a handler of the caller's thread": NONE,
  "a handler after one that entered a store": NONE,
  "a handler while others are in their stores": NONE,
};

const EXPECTED = {
  ...Object.fromEntries(
    ["link", "pool"].flatMap((kind) => Object.entries(ON_BOTH).map(([name, stores]) => [`${kind}: ${name}`, stores])),
  ),
  "link: a callback that outlives its call": OWN,
};

/** A link that spins finds its frames on the stack of a caller, and one that parks in a task of its own. */
const WAYS = [
  ["shared", "spin"],
  ["shared", "park"],
  ["message", "auto"],
];

for (const runtime of RUNTIMES) {
  for (const way of WAYS) {
    const name = `a callback has the store that it was sent in, and no code another's (${runtime}, ${way.join(", ")})`;
    test(name, { skip: skipWithout(runtime) }, async () => {
      assert.deepEqual(JSON.parse((await runScript(runtime, SCRIPT, way)).stdout), EXPECTED);
    });
  }
}

// Deno keeps a context's stores where no code can reach them.
for (const runtime of RUNTIMES.filter((name) => name !== "deno")) {
  const name = `a handler has no store though the package was loaded in a request (${runtime})`;
  test(name, { skip: skipWithout(runtime) }, async () => {
    assert.equal((await runScript(runtime, new URL("lazy-load.js", import.meta.url))).stdout, "none\n");
  });
}

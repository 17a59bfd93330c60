import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { runInNewContext } from "node:vm";
import { build } from "esbuild";
import { runScript } from "../harness/runtimes.js";

const SCRIPT = new URL("faked.js", import.meta.url);
const outcomeOf = async (...args) => JSON.parse((await runScript("node", SCRIPT, args)).stdout);

const expectations = {
  "links and pools work under fake timers, however far those are moved": ["frozen", [100, "WORKER_FAILED"]],
  "a timeout passes on either clock, and the worker sees its true length": ["timeout", [10, "TIMEOUT", "TIMEOUT", 10]],
  "a method can be replaced by a spy, and restored": ["spy", ["spied", 1, false]],
  "links and pools work without the globals that jsdom lacks": ["bare", [true, 2 ** 20, 0, "WORKER_FAILED"]],
};

for (const transport of ["shared", "message"]) {
  for (const [name, [scenario, expected]] of Object.entries(expectations)) {
    test(`${name} (${transport})`, async () => assert.deepEqual(await outcomeOf(scenario, transport), expected));
  }
}

test("blocking waits time out while the clock is frozen", async () => {
  assert.deepEqual(await outcomeOf("blocking"), ["TIMEOUT", false]);
});

for (const platform of ["node", "browser"]) {
  test(`every runtime entry loads where there are only the language's own globals, and at the edge (${platform})`, async () => {
    const entries = ["stretto", "stretto/shared", "stretto/scheduler", "stretto/comlink"];
    const { outputFiles } = await build({
      stdin: {
        contents: entries.map((entry, index) => `export * as entry${index} from "${entry}";`).join("\n"),
        resolveDir: fileURLToPath(new URL(".", import.meta.url)),
      },
      bundle: true,
      treeShaking: false,
      format: "iife",
      globalName: "loaded",
      platform,
      write: false,
    });
    assert.equal(runInNewContext(`${outputFiles[0].text}; typeof loaded.entry0.connect`), "function");
    const refuse = () => assert.fail("Not in the edge runtime.");
    const edge = {
      process: { getBuiltinModule: refuse },
      MessageChannel: refuse,
      performance,
      setTimeout,
      clearTimeout,
      queueMicrotask,
    };
    const job = "loaded.entry2.createScheduler().run(() => 3)";
    assert.equal(await runInNewContext(`${outputFiles[0].text}; ${job}`, edge), 3);
  });
}

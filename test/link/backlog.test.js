// Steps are the package's own functions, branches and loop bodies. Work inside a built-in, such as `shift`, is not seen.
import assert from "node:assert/strict";
import { test } from "node:test";
import { runScript } from "../harness/runtimes.js";

for (const transport of ["shared", "message"]) {
  const { stdout } = await runScript("node", new URL("backlog.js", import.meta.url), [transport]);
  for (const [load, { short, long }] of Object.entries(JSON.parse(stdout))) {
    test(`a call with ${load} takes no more steps in a backlog 50 times as long (${transport})`, () => {
      for (const thread of ["caller", "worker"]) {
        // How often a thread parks between frames varies, which at most doubles the steps of a call.
        assert.ok(
          long[thread] > 10 && long[thread] < 3 * short[thread],
          `${thread}: ${short[thread]}, ${long[thread]}`,
        );
      }
    });
  }
}

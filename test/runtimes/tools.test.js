// The compiler and the command, in the runtimes that the other tests of them do not run in.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { counter, createApp, MARK, STRETTO } from "../adapters/project.js";
import { skipWithout } from "../harness/browsers.js";
import { runScript } from "../harness/runtimes.js";

const COMMAND = join(STRETTO, "dist/cli/main.js");
const AGENTS = { node24: /^Node 24\./, deno: /^Deno 2\./, bun: /^Bun 1\./ };

for (const [runtime, agent] of Object.entries(AGENTS)) {
  const skip = skipWithout(runtime);

  test(`${runtime} compiles, by the command and by transform, and preempts the result`, { skip }, async (t) => {
    const cwd = createApp(t, {
      "transform.js": `import { writeFileSync } from "node:fs";
        import { transform } from "stretto/compiler";
        const source = ${JSON.stringify(`export ${counter("transformed", MARK)}`)};
        writeFileSync("transformed.js", transform(source, { filename: "source.js" }).code);`,
      "functions.js": 'export * from "./compiled.js"; export * from "./transformed.js"; export * from "./unmarked.js";',
    });
    await runScript(runtime, COMMAND, ["compile", "directive.js", "--out", "compiled.js"], { cwd });
    await runScript(runtime, "transform.js", [], { cwd });
    const { stdout } = await runScript(runtime, "main.js", [], { cwd });
    assert.deepEqual(JSON.parse(stdout), { directive: "preempted", transformed: "preempted", unmarked: "atomic" });
  });

  test(`${runtime} runs stretto bench, whose results name it`, { skip }, async (t) => {
    const entry = {
      test: "postMessageLatency",
      methods: ["postMessage", "stretto"],
      workerAmount: 1,
      runs: 2,
      warmUp: 0,
    };
    const cwd = createApp(t, { "plan.json": JSON.stringify([entry]) });
    await runScript(runtime, COMMAND, ["bench", "plan.json"], { cwd, timeout: 100_000 });
    const file = readdirSync(join(cwd, "results"), { recursive: true }).find((name) => name.endsWith(".json"));
    const { status, methods, environment } = JSON.parse(readFileSync(join(cwd, "results", file), "utf8"));
    assert.deepEqual([status, methods.map(({ method }) => method).sort()], ["ok", entry.methods]);
    assert.match(environment.agent, agent);
  });
}

for (const runtime of ["deno", "bun"]) {
  test(`${runtime} refuses stretto/register, and says what to use`, { skip: skipWithout(runtime) }, async (t) => {
    const cwd = createApp(t, { "try.js": 'import("stretto/register").catch((e) => console.log(e.code, e.message));' });
    const { stdout } = await runScript(runtime, "try.js", [], { cwd });
    assert.match(stdout, /^UNSUPPORTED .*stretto compile/);
  });
}

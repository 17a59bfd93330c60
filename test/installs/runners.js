// The apps in runners/. Each installs the tarball beside its test runner, and has tests of its own, which must all pass.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { newFolder, node, readText, run } from "./kit.js";

/** By folder: the runner's command, and the flags of each way to run it. */
const RUNNERS = {
  jest: {
    command: ["node_modules/jest/bin/jest.js", "--json"],
    ways: [["--env=node"], ["--env=jsdom"]],
  },
  vitest: {
    command: ["node_modules/vitest/vitest.mjs", "run", "--reporter=json"],
    ways: [["--pool=forks"], ["--pool=threads", "--environment=jsdom"]],
  },
};

async function installApp(name, tarball) {
  // @vitest/web-worker cannot load a worker from a path with a space.
  const app = join(newFolder("stretto-runners-"), name);
  cpSync(new URL(`runners/${name}`, import.meta.url), app, { recursive: true });
  await run(app, "npm", "install", "--include=dev", "--prefer-offline", "--no-audit", "--no-fund", tarball);
  return app;
}

export function testRunners(tarball) {
  for (const [name, { command, ways }] of Object.entries(RUNNERS)) {
    test(`an app's tests pass in ${name}`, async () => {
      const app = await installApp(name, tarball);
      for (const flags of ways) {
        const { stderr } = await node(app, ...command, "--outputFile=report.json", ...flags);
        assert.doesNotMatch(stderr, /warning|did not exit|torn down/i);
        const { numPassedTests, numTotalTests } = JSON.parse(readText(app, "report.json"));
        assert(numPassedTests > 10 && numPassedTests === numTotalTests, `${flags}: ${numPassedTests} passed`);
      }
    });
  }
}

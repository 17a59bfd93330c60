// The tarball under pnpm at its strictest: no package sees one that it does not name, and a script fails the install.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { noSkip } from "../harness/browsers.js";
import { installed } from "../harness/runtimes.js";
import { addFixture, newFolder, node, printed, run } from "./kit.js";

const PNPM = installed("pnpm/bin/pnpm.cjs");

/** Prints whether a package was compiled, which is installed under another name than its own. */
const ALIASED = `process.env.STRETTO_PACKAGES = "alias";
  await import("stretto/register");
  const { countTo } = await import("alias");
  console.log(JSON.stringify(String(countTo).includes("$")));`;

export function testPnpm(tarball) {
  describe("pnpm", { skip: !noSkip && !existsSync(PNPM) && "pnpm is not installed" }, () => {
    const project = newFolder();
    const write = (path, text) => writeFileSync(join(project, path), text);

    before(async () => {
      mkdirSync(join(project, "counter"));
      write("counter/package.json", '{ "name": "counter", "version": "1.0.0", "type": "module", "main": "index.js" }');
      write("counter/index.js", "export function countTo(n) { while (n--); }");
      write("package.json", '{ "private": true, "type": "module" }');
      write("pnpm-workspace.yaml", "hoist: false\nstrictDepBuilds: true\nstoreDir: store\ncacheDir: cache\n");
      addFixture(project, "newcomer", "src");
      await node(project, PNPM, "add", tarball, "alias@file:counter");
    });

    test("it installs the tarball, whose runtime and command work", async () => {
      assert.deepEqual(await printed(project, "src/call.js"), { sum: 3, transport: "shared" });
      await run(project, "node_modules/.bin/stretto", "compile", "src", "--out", "build");
      assert.equal((await printed(project, "build/job.js")).preempted, true);
    });

    test("a package is compiled by the name of its alias", async () => {
      assert.equal(await printed(project, "--input-type=module", "-e", ALIASED), true);
    });
  });
}

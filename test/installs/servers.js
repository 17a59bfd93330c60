// Loading the package on a server, as a framework does that renders a page's modules there.
import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { addFixture, node, printed, tool } from "./kit.js";

const VITE = pathToFileURL(tool("vite/dist/node/index.js")).href;

/**
 * Compiled code of every copy of the package must find one state, which is kept under a symbol. "Stretto" is an
 * `AsyncResource` that holds the context of no request. It opens nothing.
 */
const HARMLESS = {
  names: true,
  globals: ["Symbol(stretto.machine.1)", "Symbol(stretto.runtime.2)"],
  handles: ["Stretto"],
  listeners: [],
};

export function testServers(project) {
  const folder = addFixture(project, "server");

  test("importing the runtime entries opens nothing, and changes no named global", async () => {
    assert.deepEqual(await printed(folder, "watch.js", "import"), HARMLESS);
  });

  test("so it is with require()", async () => {
    assert.deepEqual(await printed(folder, "watch.js", "require"), HARMLESS);
  });

  test("the entries for build tools can be required too", async () => {
    const code = 'for (const name of ["compiler", "vite", "rollup", "esbuild", "webpack"]) require("stretto/" + name)';
    assert.equal((await node(folder, "--input-type=commonjs", "--eval", code)).stderr, "");
  });

  for (const stretto of ["external", "bundled"]) {
    test(`Vite renders a compiled module on the server, and the process ends, with Stretto ${stretto}`, async () => {
      const page = { html: "<p>55</p>", preempted: true };
      assert.deepEqual(await printed(folder, "vite.js", VITE, stretto), { dev: page, built: page });
    });
  }
}

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { RELEASES } from "../releases/kit.js";

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));

/** Checks files as a strict user's project would: "stretto" resolves to the built declarations, through `exports`. */
function typeCheck(files) {
  const options = "--ignoreConfig --noEmit --strict --module nodenext --target es2022 --lib esnext,dom --types node";
  const args = [pathOf("../../node_modules/typescript/bin/tsc"), ...options.split(" "), ...files];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: pathOf("../.."), encoding: "utf8" });
  return { status, output: stdout + stderr };
}

for (const folder of ["types", ...RELEASES.map((release) => `releases/${release}/types`)]) {
  test(`test/${folder} compiles against the built package, with each expected error`, () => {
    const names = readdirSync(pathOf(`../${folder}`)).filter((name) => name.endsWith(".ts"));
    assert.notEqual(names.length, 0);
    const { status, output } = typeCheck(names.map((name) => pathOf(`../${folder}/${name}`)));
    assert.equal(status, 0, output);
  });
}

test("a wrong use fails the check, and so does an expected error that does not come", () => {
  const { status, output } = typeCheck([pathOf("fixtures/wrong-types.ts")]);
  assert.notEqual(status, 0);
  assert.match(output, /wrong-types.ts\(4,\d+\): error TS2322/);
  assert.match(output, /wrong-types.ts\(6,\d+\): error TS2578/);
});

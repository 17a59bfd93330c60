import assert from "node:assert/strict";
import { test } from "node:test";
import { CORNERS } from "./corners.js";
import { differ, IN_A_GENERATOR } from "./kit.js";

const SLOW = "function slow(x) { for (let i = 0; i < 2; i++); return x; }";

for (const [name, body] of Object.entries(CORNERS)) {
  test(name, async () => {
    for (const ending of ["", `slow(); ${IN_A_GENERATOR}`]) {
      const source = `"use preempt"; ${SLOW} exports.entries = [function main() { ${body}\n;${ending} }];`;
      new Function(source);
      assert.equal((await differ({ source })).difference, undefined, ending && "in a generator");
    }
  });
}

// A seeded sample of tc39/test262, compiled whole and suspended at every point. TEST262=all runs every test instead.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { createDice } from "./random/scope.js";

const DATA = fileURLToPath(new URL("../../../shared/data/test262/", import.meta.url));

/** Inside the project, where the runner can import it, and where git and the linter do not look. */
const IGNORED = fileURLToPath(new URL("../../results/", import.meta.url));

const SAMPLE = 150;

/** What the runner is told for each of its variants. */
const VARIANTS = {
  "in sloppy mode": {},
  "in strict mode": { STRICT: "1" },
  "with calls that suspend around half of all operands": { INJECT: "1" },
  "with a larger budget": { BUDGET: "20", INJECT: "2" },
};

describe("test262 has no wrong result", { skip: !existsSync(DATA) && "../shared/data/test262 is absent" }, () => {
  let folder;
  before(() => {
    mkdirSync(IGNORED, { recursive: true });
    folder = mkdtempSync(join(IGNORED, "test262-"));
    execFileSync("tar", ["-xf", join(DATA, "tests.tar.xz"), "-C", folder]);
    copyFileSync(join(DATA, "test262.mjs"), join(folder, "runner.mjs"));
  });
  after(() => rmSync(folder, { recursive: true }));

  Object.entries(VARIANTS).forEach(([name, variant], seed) => {
    test(name, () => {
      const files = readdirSync(join(folder, "test"), { recursive: true })
        .filter((path) => path.endsWith(".js"))
        .sort();
      const dice = createDice(seed + 1);
      const sample = Array.from({ length: SAMPLE }, () => dice.pick(files).replace(/\W/g, "."));
      const env = { ...process.env, ...variant, ONLY: process.env.TEST262 === "all" ? "" : sample.join("|") };
      const { status, stdout, stderr } = spawnSync(process.execPath, ["runner.mjs", "."], {
        cwd: folder,
        env,
        encoding: "utf8",
      });
      assert.equal(status, 0, stdout + stderr);
      const [, passed, suspended] =
        /test262: (\d+) pass, 0 wrong, 0 refused, .* 0 crashed the engine \((\d+) runs/.exec(stdout) ?? [];
      assert(passed > SAMPLE * 0.8 && suspended > SAMPLE / 4, stdout);
    });
  });
});

// Plans and results that a release wrote still open whole, by the commands that users run.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { losses, pathIn, plain, RELEASES, readText } from "./kit.js";

const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

const stretto = (...args) => execFileSync(process.execPath, [MAIN, ...args], { encoding: "utf8", stdio: "pipe" });

function copyOfResults(t, release) {
  const folder = mkdtempSync(join(tmpdir(), "stretto-release-"));
  t.after(() => rmSync(folder, { recursive: true }));
  cpSync(pathIn(release, "results"), folder, { recursive: true });
  return folder;
}

const filesIn = (folder) => readdirSync(folder, { recursive: true }).sort();

test("a field that is lost or changed is noticed, and a new one is let through", () => {
  const old = { a: [{ b: 1 }], c: "text" };
  assert.deepEqual(losses(old, { a: [{ b: 1, more: 2 }], c: "text" }), []);
  assert.deepEqual(losses(old, { a: [{ b: 2 }] }), [".a.0.b", ".c"]);
  assert.deepEqual(losses([0.1, 0.1], [0.10000000000000002, 0.100000000001]), [".1"]);
  assert.deepEqual(losses(old, { a: [], c: "text" }), [".a.length"]);
});

for (const release of RELEASES) {
  for (const file of readdirSync(pathIn(release, "plans"))) {
    test(`${release}'s plan ${file} opens with every field as it was`, () => {
      const path = pathIn(release, `plans/${file}`);
      assert.deepEqual(losses(JSON.parse(readText(path)), JSON.parse(stretto("bench", path, "--check"))), []);
    });
  }

  test(`${release}'s results give every series, sample, exhibit and gap that they gave it`, async () => {
    const { readResults } = await import("../../dist/lab/analysis/folder.js");
    const old = JSON.parse(readText(pathIn(release, "reading.json")));
    assert.ok([old.series, old.exhibits, old.gaps].every(({ length }) => length > 0));
    assert.deepEqual(losses(old, plain(await readResults(pathIn(release, "results")))), []);
  });

  test(`${release}'s results make a report, and can be compared`, (t) => {
    const folder = copyOfResults(t, release);
    const { series, exhibits, gaps } = JSON.parse(readText(pathIn(release, "reading.json")));
    stretto("report", folder);
    const report = readText(join(folder, "report.html"));
    const texts = [...series.map(({ method }) => method), ...exhibits.map(({ title }) => title), gaps[0].reason];
    for (const text of texts) assert.ok(report.includes(text), text);
    const { differences } = JSON.parse(stretto("compare", pathIn(release, "results"), folder, "--json"));
    assert.ok(differences.length >= series.length);
  });

  test(`a run that resumes in ${release}'s results finds its plan done`, (t) => {
    const folder = copyOfResults(t, release);
    const before = filesIn(folder);
    stretto(
      "bench",
      pathIn(release, "plans/mixed.json"),
      "--quick",
      "--resume",
      "--device",
      "fixture",
      "--out",
      folder,
    );
    assert.deepEqual(filesIn(folder), before);
  });
}

import assert from "node:assert/strict";
import { mkdtempSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { readJson } from "../../dist/lab/payloads/json.js";
import { readJsonPayload } from "../../dist/lab/payloads/json-file.js";

const folder = mkdtempSync(join(tmpdir(), "stretto-json-"));
const path = join(folder, "data.json");
after(() => rmSync(folder, { recursive: true }));

function read(bytes) {
  writeFileSync(path, bytes);
  return readJsonPayload(path);
}

test("UTF-8, and either UTF-16 with its byte-order mark, read the same", () => {
  const text = '{\r\n"name": "Zoë 🎵"}';
  const wide = Buffer.from(`\ufeff${text}`, "utf16le");
  for (const bytes of [text, `\ufeff${text}`, wide, Buffer.from(wide).swap16()]) {
    assert.deepEqual(read(bytes), { kind: "json", name: "data.json", text });
  }
  assert.deepEqual(readJson(`\ufeff${text}`), { text, value: { name: "Zoë 🎵" } });
});

test("a fault has its cause, line and column", () => {
  for (const [text, cause, line, column] of [
    ['\ufeff{"a" 1}', /a colon is missing/, 1, 6],
    ['{\r\n  "a": NaN\r\n}', /"NaN" is unexpected/, 2, 8],
    ["[\r1,\r]", /a value is missing/, 3, 1],
    ["{\n'a': 1}", /"'a'" is unexpected/, 2, 1],
    ['[1,\n "C:\\data"]', /a backslash starts no escape/, 2, 2],
    ["[1]\n// note", /there is a comment/, 2, 1],
    ["{}\n{}", /more text follows/, 2, 1],
    ['{"a": [1\n', /"]" is missing/, 2, 1],
  ]) {
    assert.throws(() => readJson(text), { name: "JsonError", message: cause, line, column });
  }
  assert.throws(() => readJson(`\n${"[".repeat(200_000)}`), { message: /nested too deeply/, line: 2 });
});

test("whatever JSON.parse refuses is located, on the line that was damaged or after it", () => {
  const text = JSON.stringify({ a: [1.5e-7, -20, true, null], "b\n": { c: "x\u0001y" } }, null, 1);
  for (let at = 0; at < text.length; at++) {
    for (const stray of ["", ...'"\\,:{}[]/-+.0eu \t\n\v\0\u00a0\u2028\ufeff']) {
      const damaged = text.slice(0, at) + stray + text.slice(at + 1);
      try {
        readJson(damaged);
      } catch ({ message, line }) {
        assert.doesNotMatch(message, /too deeply/, damaged);
        assert.ok(line >= text.slice(0, at).split("\n").length, damaged);
      }
    }
  }
});

test("a file that cannot be used is refused with its name and the cause", () => {
  assert.throws(() => readJsonPayload(join(folder, "none.json")), /none\.json: there is no such file/);
  assert.throws(() => readJsonPayload(folder), /it is a folder/);
  assert.throws(() => read(" \n"), /data\.json: it is empty/);
  assert.throws(() => read('{\n  "a": 1,\n}'), /not valid JSON .*line 3, column 1/);
  assert.throws(() => read(Buffer.from('"Zoë"', "latin1")), /save it as UTF-8/);
  assert.throws(() => read(Buffer.from("[1]", "utf16le")), /save it as UTF-8/);
  truncateSync(path, 33 * 2 ** 20);
  assert.throws(() => readJsonPayload(path), /larger than 32 MiB/);
});

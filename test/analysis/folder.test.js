import assert from "node:assert/strict";
import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { adviseSeries } from "../../dist/lab/analysis/advice.js";
import { readResults } from "../../dist/lab/analysis/folder.js";
import { command, csvOf, finished, folderOf, folderWith, ladder } from "./fixtures.js";

function original(folder, stem, time, keys = "") {
  const name = `2024-06-30_12-00-00_${stem}_5Repeats_2Workers_10Runs_ShuffledDispatch${keys}_Raw.csv`;
  return { path: `mac/chrome/${folder}/${name}`, text: csvOf({ workers: 2 }, () => time) };
}

const ORIGINALS = [
  original("blob/postMessageBlobCopy", "PostMessage_Blob_Copy_1MiB", 4),
  original("blob/postMessageBlobTransfer", "PostMessage_Blob_Transfer_1MiB", 1),
  original("object/postMessageObjectCopy", "PostMessage_Object_Copy_B6D3L16", 1, "_DeterministicKeys"),
  original("object/postMessageObjectCopy", "PostMessage_Object_Copy_B6D3L16", 7, "_RandomKeys"),
  original("speed/atomicsSpeed", "Atomics_Speed", 0.5),
];

test("the original suite's folders are read by their names, from any level", async () => {
  const folder = folderWith(ORIGINALS);
  const { series, places } = await readResults(folder);
  assert.deepEqual(
    series.map(({ test, payload, workers, barrier, percentiles }) => [
      test,
      payload.label,
      workers,
      barrier,
      percentiles.p50,
    ]),
    [
      ["postMessageBlobCopy", "string, 1 MiB", 2, true, 4],
      ["postMessageBlobTransfer", "buffer, 1 MiB", 2, true, 1],
      ["postMessageObjectCopy", "nested, 6 wide, 3 deep, stable keys", 2, true, 1],
      ["postMessageObjectCopy", "nested, 6 wide, 3 deep, random keys", 2, true, 7],
      ["atomicsSpeed", "empty message", 2, false, 0.5],
    ],
  );
  assert.deepEqual([...places.keys()], ["mac / chrome"]);
  assert.deepEqual([...(await readResults(join(folder, "mac/chrome/blob"))).places.keys()], ["mac / chrome"]);
  const { findings } = adviseSeries(series)[0];
  assert.equal(findings[2].transport.verdict, "holds");
  assert.equal(findings[4].transport.verdict, "not measured", "its stable keys carry less data, and prove nothing");
});

test("a bad file is named and hides nothing else", async (t) => {
  const [good, newer, damaged, shortened] = ladder();
  const edit = ({ files }, from, to) => Object.assign(files.at(-1), { text: files.at(-1).text.replace(from, to) });
  edit(newer, '"version":1', '"version":99');
  edit(damaged, '"batch":1', '"batch":"one"');
  shortened.files[0].text = csvOf({}, () => 1);
  const strays = [
    { path: "bad.csv", text: "a,b\n" },
    { path: "plan.json", text: "[ not ours" },
  ];
  const folder = folderOf([good, newer, damaged, shortened], strays);
  symlinkSync(folder, join(folder, "loop"), "junction");
  const { code, out, err } = await command(t, "report", folder);
  assert.equal(code, 1);
  assert.match(out, /report\.html: 4 results from 1 browser/);
  for (const cause of [
    /^8 files/,
    /version 99/,
    /"methods.0.batch" is damaged/,
    /60 rows, and its sidecar says 600/,
    /bad.csv: it has no header/,
  ]) {
    assert.match(err, cause);
  }
});

test("a sidecar may be UTF-16, and a fault in one has its line and column", async () => {
  const [wide, broken] = ladder();
  wide.files.at(-1).text = Buffer.from(`\uFEFF${wide.files.at(-1).text}`, "utf16le");
  broken.files.at(-1).text += "}";
  const { series, problems } = await readResults(folderOf([wide, broken]));
  assert.deepEqual(
    series.map(({ samples }) => samples.all.count),
    [600, 600],
  );
  assert.match(problems[0].reason, /not valid JSON .* at line 2, column 1/);
});

test("a failure that a later try made up for is no gap", async () => {
  const input = { payload: "number", methods: ["postMessage"] };
  const crash = finished(input, {}, { status: "crashed", reason: "The tab died." });
  assert.deepEqual(
    (await readResults(folderOf([crash]))).gaps.map(({ reason }) => reason),
    ["The tab died."],
  );
  assert.deepEqual((await readResults(folderOf([crash, finished(input, { postMessage: 1 })]))).gaps, []);
});

test("a method against itself is shown as such", async () => {
  const twice = finished({ payload: "number" }, { postMessage: 1, "postMessage #2": 1 });
  const { exhibits } = await readResults(folderOf([twice]));
  assert.equal(exhibits[0].tables[0].rows[0][2], "no clear difference");
});

test("report refuses what it cannot work on, and writes nothing", async (t) => {
  const empty = folderWith([]);
  for (const [args, cause] of [
    [[], /Name one folder/],
    [[empty], /no results in/],
    [[join(empty, "absent")], /does not exist/],
    [[empty, "--trimm"], /--trimm/],
  ]) {
    const { code, err } = await command(t, "report", ...args);
    assert.equal(code, 2);
    assert.match(err, cause);
  }
  assert.equal(existsSync(join(empty, "report.html")), false);
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { readRows } from "../../dist/lab/analysis/csv.js";
import { summarise } from "../../dist/lab/analysis/samples.js";
import { Distribution, EXACT_SAMPLES, Random, studentLimit, timeRatio } from "../../dist/lab/statistics/index.js";
import { csvOf } from "./fixtures.js";

const HEADER = "Test Repeat;Worker ID;Run ID;Roundtrip;to Worker;from Worker";
const CLEAN = `${HEADER}\n0;1;1;1.234;1.5;-0.266\n0;1;2;1234.5;1e-7;1234.5\n1;2;1;3;2;1\n`;
const ROWS = [0, 1, 1, 1.234, 1.5, -0.266, 0, 1, 2, 1234.5, 1e-7, 1234.5, 1, 2, 1, 3, 2, 1];

const near = (actual, expected, share = 1e-9) =>
  assert.ok(Math.abs(actual - expected) <= Math.abs(expected) * share, `${actual} is not ${expected}`);

async function rowsOf(content, size = 1 << 20) {
  const bytes = Buffer.from(content);
  const pieces = Array.from({ length: Math.ceil(bytes.length / size) }, (_, i) =>
    bytes.subarray(i * size, (i + 1) * size),
  );
  const batches = [];
  for await (const rows of readRows(pieces)) batches.push([...rows]);
  return batches.flat();
}

const eachLine = (change) => CLEAN.trim().split("\n").map(change).join("\n");
const quoted = (line) => line.split(";").map((cell) => `"${cell}"`);

for (const [name, content] of Object.entries({
  clean: CLEAN,
  "a BOM and CRLF": `\uFEFF${CLEAN.replaceAll("\n", "\r\n")}`,
  "CR alone": CLEAN.replaceAll("\n", "\r"),
  "no last line end": CLEAN.trim(),
  commas: CLEAN.replaceAll(";", ","),
  "tabs in UTF-16": Buffer.from(`\uFEFF${CLEAN.replaceAll(";", "\t")}`, "utf16le"),
  "big-endian UTF-16": Buffer.from(`\uFEFF${CLEAN}`, "utf16le").swap16(),
  "decimal commas": CLEAN.replaceAll(".", ","),
  "quoted decimal commas between commas": eachLine((line) => quoted(line.replaceAll(".", ",")).join(",")),
  "grouped thousands": CLEAN.replaceAll("1234.5", "1,234.5"),
  "German thousands": CLEAN.replaceAll(".", ",").replaceAll("1234,5", "1.234,5"),
  "spaces around quotes": eachLine((line) => quoted(line.replaceAll(".", ",")).join(" , ")),
  "mixed line ends, and a comment": CLEAN.replace("\n", "\r\n").replace("\n1;2", '\r# 5" disk\n1;2'),
  capitals: CLEAN.toUpperCase(),
  "spaces and a typographic minus": CLEAN.replaceAll(";", " ; ").replace("-0.2", "\u22120.2"),
  "title and blank rows": `sep=;\nMy results;;\n\n${CLEAN.replaceAll("\n", "\n;;;;;\n\n")}`,
  "columns reversed, and one more": eachLine((line) => `note;${line.split(";").reverse().join(";")};`),
  "a second header": CLEAN.replace("\n1;2", `\n${HEADER}\n1;2`),
})) {
  test(`a CSV with ${name} gives the same rows`, async () => assert.deepEqual(await rowsOf(content), ROWS));
}

for (const [content, cause] of [
  ["", /empty/],
  ["a;b\n1;2\n", /no header "Test Repeat;/],
  [CLEAN.replace("Roundtrip", "Time"), /line 1: the header has no column "Roundtrip"/],
  [`${CLEAN}1;2;2;0.`, /line 5: it has 4 of the 6 cells; is the file cut off/],
  [`${CLEAN}1;2;2;NaN;1;1`, /line 5: in "Roundtrip", "NaN" is not a number/],
  [`${CLEAN}1;2;2;;1;1`, /line 5: in "Roundtrip", the cell is empty/],
  [`${CLEAN}1;2.5;2;1;1;1`, /"Worker ID", "2.5" is not a whole number/],
  [`${CLEAN}1;2;2;0,125;1;1`, /line 5: .*"0,125" does not use the decimal point/],
  [`${HEADER}\n0;1;1;1,234;1;1`, /"1,234" could have a decimal comma or a thousands separator/],
  [CLEAN.replace(/[.;]/g, ","), /line 2: it has 9 cells.*decimal commas need quotes/],
  ["PK\x03\x04\x14\0", /workbook/],
  [Buffer.from(CLEAN, "utf16le"), /save it as CSV in UTF-8/],
  [`${CLEAN}1;2;2;"1;1;1\n1;2;3;1;1;1"`, /line 5: a quote is not closed/],
  [`${CLEAN}1;2;2;0x10;1;1`, /line 5: in "Roundtrip", "0x10" is not a number/],
  [`${CLEAN}1;2;2;x;1;1\n${CLEAN}`, /line 5: in "Roundtrip"/],
  [`${CLEAN}# a "note\n${CLEAN}oops`, /line 10: /],
  ["x".repeat(200_000), /line 1 is longer than 64 KiB/],
]) {
  test(`a bad CSV is refused with ${cause}`, () => assert.rejects(rowsOf(content), cause));
}

test("rows and line numbers do not depend on where the pieces end", async () => {
  const random = new Random(1);
  const text = csvOf({ runs: 400 }, () => random.float() * 10 ** (random.below(12) - 8)).replaceAll("\n", "\r\n");
  const expected = text.trim().split("\r\n").slice(1).join(";").split(";").map(Number);
  for (const size of [61, 997, 70_000]) {
    const rows = await rowsOf(text, size);
    assert.deepEqual(rows, expected);
    await assert.rejects(rowsOf(`${text}oops`, size), /line 2402:/);
  }
});

const summaryOf = (text) => summarise(() => readRows([Buffer.from(text)]));

test("a ramp gives its percentiles, trend, trimmed range and one-way times", async () => {
  const { percentiles, all, trimmed, blocks } = await summaryOf(csvOf({ runs: 1000 }, (run) => 2 * run));
  assert.deepEqual(percentiles, { count: 6000, p50: 1000, p99: 1980, p999: 1998, max: 2000 });
  assert.deepEqual(blocks, Array(6).fill(1001));
  near(all.trend.slope, 2);
  near(all.trend.intercept + 1, 1);
  assert.deepEqual([all.runs.step, all.runs.means[0], all.runs.means[99]], [10, 11, 1991]);
  assert.deepEqual(all.oneWay, { to: 750.75, from: 250.25 });
  assert.deepEqual([trimmed.count, trimmed.histogram.low, trimmed.histogram.high], [5400, 102, 1900]);
  assert.equal(
    all.histogram.counts.reduce((a, b) => a + b),
    6000,
  );
});

test("only the trimmed view loses an outlier, and times of zero or less are counted", async () => {
  const text = csvOf({ repeats: 1, runs: 100 }, (run) => ({ 1: 1001, 2: 0, 3: -1 })[run] ?? 1);
  const { all, trimmed, percentiles, blocks } = await summaryOf(text);
  assert.deepEqual([all.mean, trimmed.mean, all.histogram.unseen, blocks.length], [10.97, 1, 2, 6]);
  assert.deepEqual(percentiles, { count: 100, p50: 1, max: 1001 });
});

test("a file too large to hold is read twice, to the same figures", async () => {
  let opened = 0;
  const { percentiles, all } = await summarise(function* () {
    opened++;
    const rows = new Float64Array(6000);
    for (let repeat = 0; repeat < 1200; repeat++) {
      for (let run = 1; run <= 1000; run++) rows.set([repeat, 1, run, run, 0, 0], (run - 1) * 6);
      yield rows;
    }
  });
  assert.deepEqual([opened, all.mean], [2, 500.5]);
  assert.deepEqual(percentiles, { count: 1_200_000, p50: 500, p99: 990, p999: 999, max: 1000 });
});

test("past the exact limit, ranks stay within 0.05%", () => {
  const distribution = new Distribution();
  for (let value = -1000; value < EXACT_SAMPLES; value++) distribution.add(value);
  for (const rank of [1, 500, 2000, 777_777]) near(distribution.at(rank), rank - 1001, 0.0005);
});

test("Student's limits match the tables, and Welch's interval a worked example", () => {
  for (const [risk, freedom, limit] of [
    [0.05, 1, 12.706],
    [0.05, 2, 4.303],
    [0.05, 5, 2.571],
    [0.001, 10, 4.587],
  ]) {
    near(studentLimit(risk, freedom), limit, 2e-4);
  }
  const { value, interval } = timeRatio([2, 3, 4].map(Math.exp), [0, 1, 2].map(Math.exp));
  near(Math.log(value), 2);
  near(Math.log(interval[1]), 2 + 2.7764 * Math.sqrt(2 / 3), 1e-4);
});

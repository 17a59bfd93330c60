import assert from "node:assert/strict";
import { availableParallelism } from "node:os";
import { test } from "node:test";
import { parseCoreList, pinnableCores } from "../../dist/lab/launcher/cores.js";
import { describePayload } from "../../dist/lab/payloads/index.js";
import { limitedReader } from "../../dist/lab/suites/threads/memory.js";
import { sizesFor, suitedSize, sweepPools } from "../../dist/lab/suites/threads/sweep.js";

const rounds = (...times) => times.map((time) => Array(6).fill(time));
const silent = { label: "Memory", slow: true, read: () => new Promise(() => {}) };

test("the sizes tried go past the cores, and include their count", () => {
  assert.deepEqual(sizesFor(1), [1, 2, 4]);
  assert.deepEqual(sizesFor(6), [1, 2, 4, 6, 8]);
  assert.deepEqual(sizesFor(128), [1, 2, 4, 8, 16]);
});

test("the size that suits is the smallest within 5% of the best", () => {
  assert.equal(suitedSize([1, 2, 4], rounds(10, 5.1, 5)), 2);
  assert.equal(suitedSize([1, 2, 4], rounds(10, 5.5, 5)), 4);
  assert.equal(suitedSize([1, 2, 4], rounds(10, 11, 12)), 1);
});

test("a list of cores may have ranges and gaps", () => {
  assert.deepEqual(parseCoreList(": 0-2,5,10-11\n"), [0, 1, 2, 5, 10, 11]);
});

test("a quick sweep covers sizes, cores and strategies, and names a size", async () => {
  const fractions = [];
  const { signal } = new AbortController();
  const context = { entry: { seed: 1 }, quick: true, signal, progress: (fraction) => fractions.push(fraction) };
  const { figures, tables, skipped } = await sweepPools(context);
  const [bySize, byStrategy] = figures;
  const sizes = sizesFor(availableParallelism());
  const xs = ({ points }) => points.map(({ x }) => x);
  for (const series of bySize.series) assert.deepEqual(xs(series), sizes);
  assert.deepEqual(xs(byStrategy.series[0]), ["least-busy", "round-robin", "random"]);
  for (const { y, interval } of figures.flatMap(({ series }) => series.flatMap(({ points }) => points))) {
    assert.ok(interval[0] > 0 && interval[0] <= y && y <= interval[1]);
  }
  if (pinnableCores().length > 0) assert.equal(bySize.series[0].name, "1 core");
  else assert.equal(skipped[0].name, "cores");
  const size = tables[0].rows.at(-1)[1];
  assert.ok(sizes.includes(size));
  assert.ok(tables[0].caption.includes(`size: ${size}.`));
  assert.deepEqual(
    fractions,
    fractions.toSorted((a, b) => a - b),
  );
  assert.equal(fractions.at(-1), 1);
});

test("a gauge that never answers is given up, with the reason", async () => {
  const read = limitedReader(silent, 100, { signal: new AbortController().signal, progress() {} });
  await assert.rejects(read(), /Memory was left out.*0\.1 s/);
});

test("waiting for a gauge reports progress, and ends on an abort", async () => {
  const stop = new AbortController();
  const read = limitedReader(silent, 60_000, { signal: stop.signal, progress: () => stop.abort(new Error("Stopped")) });
  await assert.rejects(read(), /Stopped/);
});

test("a payload of one item is named in the singular", () => {
  assert.equal(describePayload({ kind: "records", count: 1 }), "1 record");
  assert.equal(describePayload({ kind: "records", count: 1000 }), "1,000 records");
  assert.equal(describePayload({ kind: "float-array", count: 1 }), "number[], 1 float");
});

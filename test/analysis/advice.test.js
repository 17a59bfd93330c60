import assert from "node:assert/strict";
import { test } from "node:test";
import { advise } from "../../dist/lab/analysis/index.js";
import { finished, ladder } from "./fixtures.js";

const adviceOn = (outcomes) => advise(outcomes.map(({ result }) => result))[0];
const familyOf = (outcomes) => adviceOn(outcomes).loads[0].families[0];
const buffer = (kib, more) => ({ payload: "buffer", payloadSize: kib * 1024, ...more });
const SHARED = "shared memory with Atomics";

test("the best method changes at the size where the lines cross", () => {
  const { choices, crossovers } = familyOf(ladder());
  assert.deepEqual(
    choices.map(({ method }) => method),
    ["postMessage", SHARED, SHARED, SHARED],
  );
  assert.deepEqual(
    crossovers.map(({ from, to }) => [from, to]),
    [["postMessage", SHARED]],
  );
  assert.equal(Math.round(crossovers[0].bytes / 1024), 10);
  assert.equal(Math.round(choices[1].next.ratio.value), 10);
});

test("equal methods tie, and never cross", () => {
  const { choices, crossovers } = familyOf(
    [1, 2, 3, 4].map((kib) => finished(buffer(kib), { postMessage: 1, atomics: 1 })),
  );
  assert.deepEqual(
    choices.map(({ ties }) => ties.length),
    [1, 1, 1, 1],
  );
  assert.deepEqual(crossovers, []);
});

test("each budget gets the largest payload whose p99 fits it", () => {
  const sizes = (times) => {
    const { fits } = familyOf(times.map((time, i) => finished(buffer(i + 1), { postMessage: time })));
    return fits.map(({ largest, openEnded }) => [largest?.payload.bytes, openEnded]);
  };
  assert.deepEqual(sizes([2, 3, 16, 17, 101]), [
    [1024, false],
    [3072, false],
    [4096, false],
  ]);
  assert.deepEqual(sizes([50]), [
    [undefined, false],
    [undefined, false],
    [1024, true],
  ]);
});

test("transport timing and worker to worker give no advice", () => {
  const transport = adviceOn([finished(buffer(1, { timing: "transport" }), { postMessage: 1, atomics: 2 })]);
  assert.deepEqual(transport.loads, []);
  assert.match(transport.omissions[0], /2 results timed as transport only/);
  assert.deepEqual(
    [transport.findings[0].endToEnd.verdict, transport.findings[0].transport.verdict],
    ["not measured", "holds"],
  );
  const { choices } = familyOf([finished(buffer(1), { postMessage: 2, atomics: 3, workerToWorker: 1 })]);
  assert.equal(choices[0].method, "postMessage");
});

test("what has too few samples, or batched ones, is left out and named", () => {
  const times = { postMessage: 1, atomics: 2 };
  for (const [outcome, why] of [
    [finished(buffer(1, { runs: 10 }), times), /p99 needs 500 samples/],
    [finished(buffer(1), times, { batch: 8 }), /timed in batches/],
  ]) {
    assert.deepEqual(familyOf([outcome]).fits, []);
    assert.match(adviceOn([outcome]).omissions.join(), why);
  }
  const few = adviceOn([finished(buffer(1, { runs: 1 }), times)]);
  assert.deepEqual([few.loads, few.findings[0].endToEnd.verdict], [[], "too few samples"]);
  assert.match(few.omissions.join(), /2 results not ranked/);
});

/** A device on which whatever the thesis found slower takes `k` times as long. */
function device(k) {
  const floats = (payload, randomKeys) => ({
    payload,
    floatAmount: 1000,
    ...(randomKeys !== undefined && { randomKeys }),
  });
  const signals = (workerAmount, more) => ({ payload: "none", workerAmount, workerRandomDispatch: true, ...more });
  return [
    finished(buffer(1), { postMessage: 1, atomics: k }),
    finished(buffer(1024), { postMessage: k, atomics: 1, transfer: 1 }),
    finished(floats("float-array"), { postMessage: 1 }),
    finished(floats("float-object", false), { postMessage: k }),
    finished(floats("float-object", true), { postMessage: k * k }),
    finished(signals(1), { postMessage: 1 }),
    finished(signals(4), { postMessage: k }),
    finished(signals(4, { barrier: false }), { postMessage: k * k }),
    finished(signals(4, { workerRandomDispatch: false }), { postMessage: (worker) => (worker === 4 ? k : 1) }),
  ];
}

for (const [k, verdict] of [
  [2, "holds"],
  [0.5, "does not hold"],
  [1, "no clear difference"],
]) {
  test(`with a factor of ${k}, each of the eight findings is judged "${verdict}"`, () => {
    assert.deepEqual(
      adviceOn(device(k)).findings.map(({ endToEnd }) => endToEnd.verdict),
      Array(8).fill(verdict),
    );
  });
}

test("a result from a hidden tab counts in no advice or finding, and is named", () => {
  const seen = finished(buffer(1), { postMessage: 1, atomics: 2 });
  const hidden = [1, 2].map(() => finished(buffer(1), { postMessage: 50, atomics: 2 }, { hidden: true }));
  const { loads, findings, omissions } = adviceOn([seen, ...hidden]);
  assert.equal(loads[0].families[0].choices[0].method, "postMessage");
  assert.equal(findings[0].endToEnd.verdict, "holds");
  assert.deepEqual(omissions, ["4 results measured in a hidden tab, which browsers slow down."]);
});

test("two payloads of one name and size are kept apart, also in results that have no checksum", () => {
  const own = (payloadJson, times) => finished({ payloadFile: "state.json", payloadJson }, times);
  const outcomes = [own("[1,2]", { postMessage: 1, json: 2 }), own('"abc"', { postMessage: 2, json: 1 })];
  assert.notEqual(outcomes[0].result.title, outcomes[1].result.title);
  const best = () => adviceOn(outcomes).loads[0].families.map(({ family, choices }) => [family, choices[0].method]);
  const [first, second] = outcomes.map(({ result }) => `state.json #${result.payload.checksum}`);
  const expected = { [first]: "postMessage", [second]: "postMessage of a JSON string" };
  assert.deepEqual(Object.fromEntries(best()), expected);
  for (const { result } of outcomes) delete result.payload.checksum;
  assert.deepEqual(Object.fromEntries(best()), expected);
});

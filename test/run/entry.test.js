import assert from "node:assert/strict";
import { test } from "node:test";
import { byteCodec, capacityFor } from "../../dist/lab/measure/methods/bytes.js";
import { digest, payloadSource } from "../../dist/lab/payloads/index.js";
import { METHOD_NAMES, readPlan, THESIS_TESTS } from "../../dist/lab/plan/index.js";
import { CSV_HEADER } from "../../dist/lab/results/format.js";
import { measureBlocked } from "../../dist/lab/run/blocked.js";
import { Dispatcher } from "../../dist/lab/run/dispatcher.js";
import { runEntry } from "../../dist/lab/run/index.js";
import { Requester } from "../../dist/lab/run/requester.js";

const run = (entry, options) => runEntry(readPlan({ warmUp: 0, runs: 2, ...entry })[0], options);

function rowsOf({ text }) {
  const [header, ...lines] = text.trimEnd().split("\n");
  assert.equal(header, CSV_HEADER);
  return lines.map((line) => line.split(";").map(Number));
}

function spin(ms) {
  for (const end = performance.now() + ms; performance.now() < end; );
}

/** A requester to a worker that is only pretended, with a clock that is a day ahead. `reply` answers each request. */
function fakeRequester(reply) {
  const now = () => performance.now() + 86_400_000;
  let log;
  const call = {
    now: async () => now(),
    async begin() {
      log = { received: [], sent: [] };
    },
    end: async () => log,
  };
  async function exchange(value) {
    log.received.push(now());
    log.sent.push(now());
    return reply(value);
  }
  return new Requester({ pack: (value) => value, unpack: (value) => value, call: exchange }, { call });
}

const TASK = { method: "postMessage", spec: { kind: "record" }, timing: "end-to-end", barrier: true, seed: 1 };
const SEGMENT = { samples: 4, batch: 1, leadIn: 0, rate: 0 };

test("each test of the thesis runs its own method", async () => {
  for (const name of Object.keys(THESIS_TESTS)) {
    const { result, files } = await run({ test: name, workerAmount: 1, breadth: 2, depth: 2 });
    assert.equal(result.status, "ok", result.reason);
    assert.equal(result.methods[0].method === "atomics", name.startsWith("atomics"));
    assert.equal(rowsOf(files[0]).length, 2);
  }
});

test("rows go by repeat, worker and run, and their one-way times add up", async () => {
  const { files } = await run({ test: "atomicsBlob", repeats: 1, workerAmount: 3, workerRandomDispatch: true });
  const rows = rowsOf(files[0]);
  const ids = [0, 1].flatMap((repeat) => [1, 2, 3].flatMap((worker) => [1, 2].map((id) => [repeat, worker, id])));
  assert.deepEqual(
    rows.map((row) => row.slice(0, 3)),
    ids,
  );
  for (const [, , , roundtrip, to, from] of rows)
    assert.ok(to > 0 && from > 0 && Math.abs(to + from - roundtrip) < 1e-9);
});

test("every method carries the user's payload, which is not stored", async () => {
  const { result, files } = await run({ test: "roundTrip", payloadJson: '{"secret": ["é😀\\ud800", -0, null]}' });
  assert.deepEqual(
    result.methods.map(({ name }) => name),
    METHOD_NAMES,
    result.reason,
  );
  for (const { name, blocked } of result.methods) assert.equal(blocked === undefined, name === "workerToWorker");
  assert.deepEqual(result.methods.map(({ transport }) => transport).filter(Boolean), ["shared", "message"]);
  assert.equal(new Set(files.map(({ path }) => path)).size, METHOD_NAMES.length + 1);
  assert.ok(files.every(({ text }) => !text.includes("secret")));
});

test("a method that cannot run is skipped with the reason, and one may run twice", async () => {
  const { result } = await run({ test: "roundTrip", payload: "buffer", methods: ["json", "transfer", "transfer"] });
  assert.deepEqual(result.skipped, [{ name: "json", reason: "JSON cannot hold binary data." }]);
  assert.deepEqual(
    result.methods.map(({ name }) => name),
    ["transfer", "transfer #2"],
  );
  assert.equal((await run({ test: "blocking" })).result.status, "skipped");
});

test("a quick entry makes one pass, of at least 10 round trips", async () => {
  const { files } = await run(
    { test: "postMessageSpeed", workerAmount: 3, repeats: 5, runs: 1, timeBox: 1 },
    { quick: true },
  );
  assert.deepEqual(
    rowsOf(files[0]).map(([repeat]) => repeat),
    Array(12).fill(0),
  );
});

test("an entry that makes no progress times out", async () => {
  const { result } = await run({ test: "postMessageFloatObject", workerAmount: 1, floatAmount: 400_000, timeout: 100 });
  assert.deepEqual([result.status, result.methods], ["timed out", []]);
});

test("an abort rejects", async () => {
  const stop = new AbortController();
  const options = { signal: stop.signal, onProgress: () => stop.abort(new Error("enough")) };
  await assert.rejects(run({ test: "atomicsLatency", workerAmount: 1, runs: 1e6 }, options), /enough/);
});

test("every kind of payload survives shared memory and a transfer", () => {
  const counted = ["records", "float-array", "float64-array", "float-object"].map((kind) => ({ kind, count: 50 }));
  for (const spec of [{ kind: "number" }, { kind: "string", bytes: 7 }, { kind: "buffer", bytes: 7 }, ...counted]) {
    const [codec, next] = [byteCodec(spec), payloadSource(spec, 3)];
    const [memory, value] = [new Uint8Array(new SharedArrayBuffer(capacityFor(spec))), next()];
    const copy = codec.read(memory, codec.write(value, memory));
    memory.fill(0);
    assert.deepEqual(copy, value);
    assert.deepEqual(codec.fromBuffer(codec.toBuffer(value)), value);
    assert.equal(digest(copy), digest(value));
    assert.notEqual(digest(next()), digest(value));
  }
});

test("a changed payload is noticed", async () => {
  const requester = fakeRequester((record) => ({ ...record, x: 0 }));
  await assert.rejects(new Dispatcher(TASK, [requester]).run(SEGMENT), /came back changed/);
});

test("one-way times do not depend on the worker's clock", async () => {
  const [{ to, roundtrip }] = (await new Dispatcher(TASK, [fakeRequester((value) => value)]).run(SEGMENT)).workers;
  assert.equal(to.filter((time, i) => time >= -1e-6 && time <= roundtrip[i] + 1e-6).length, 4);
});

test("dispatch is serial, shuffled by its seed, or free", async () => {
  async function orderOf(task) {
    let order = "";
    const requesters = [0, 1, 2].map((id) =>
      fakeRequester(async (value) => {
        order += id;
        if (id === 0) await new Promise(setImmediate);
        return value;
      }),
    );
    await new Dispatcher({ ...TASK, ...task }, requesters).run(SEGMENT);
    return order;
  }
  assert.equal(await orderOf({}), "012012012012");
  assert.equal(await orderOf({ barrier: false }), "012121212000");
  const shuffled = await orderOf({ shuffle: true });
  assert.notEqual(shuffled, "012012012012");
  assert.equal(await orderOf({ shuffle: true }), shuffled);
  for (const run of shuffled.match(/.../g)) assert.equal([...run].sort().join(""), "012");
});

test("at a fixed rate, a stall counts against the runs that it holds up", async () => {
  let calls = 0;
  const requester = fakeRequester((value) => {
    if (calls++ === 0) spin(30);
    return value;
  });
  const { workers } = await new Dispatcher(TASK, [requester]).run({ ...SEGMENT, rate: 200 });
  assert.equal(workers[0].roundtrip.filter((time, run) => time >= 30 - 5 * run).length, 4);
});

test("blocked time sees work that no call encloses", async () => {
  const blocked = await measureBlocked(1, async (pacer) => {
    await pacer.before(0);
    await new Promise((resolve) => setTimeout(() => resolve(spin(20)), 2));
    pacer.replied();
    await pacer.after();
  });
  assert.ok(blocked.mean >= 15 && blocked.longest >= 15, JSON.stringify(blocked));
});

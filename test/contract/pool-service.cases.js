import { createPool, release as releaseStub, transfer } from "stretto";
import { createScheduler } from "stretto/scheduler";
import { assert, env, sleep, test, until } from "../harness/kit.js";
import { openPool, outcome, range } from "./pool-kit.js";

async function readAll(stream) {
  const items = [];
  for await (const item of await stream) items.push(item);
  return items;
}

/** Opens a stream of `gated`, and gives it with the id of its worker. */
async function startStream(methods, name) {
  const stream = await methods.gated(name);
  return { stream, id: (await stream.next()).value };
}

/** Whether a promise is still pending after a call to another pool would have come back many times over. */
const staysPending = (promise) => Promise.race([promise.then(() => false), sleep(60).then(() => true)]);

test("the service options are checked", () => {
  const bad = [
    { callsPerWorker: 0 },
    { callsPerWorker: 1025 },
    { retireAfter: 0.5 },
    { teardown: 1 },
    { onWorkerError: {} },
  ];
  for (const options of bad)
    assert.throws(() => createPool(() => {}, options), {
      code: "BAD_OPTION",
      message: RegExp(Object.keys(options)[0]),
    });
});

for (const worker of ["pool", "pool-scheduled"]) {
  test(`callsPerWorker lets that many await at once, but not two with one key: ${worker}`, async (t) => {
    const { pool, log, release, started } = openPool(t, { worker, callsPerWorker: 3, maxQueue: 2 });
    const keyed = pool.with({ key: 1 });
    const calls = [keyed.hold("a"), keyed.hold("a2"), pool.call.hold("b"), pool.call.hold("c")];
    await started("a", "b", "c");
    calls.push(pool.call.hold("d"));
    await assert.rejects(pool.call.id(), { code: "QUEUE_FULL" });
    await sleep(20);
    const { busy, queued, rejected } = pool.stats();
    assert.same([log.length, busy, queued, rejected], [3, 1, 2, 1]);
    release("b");
    await started("d");
    assert(!log.includes("a2"));
    for (const name of ["a", "a2", "c", "d"]) release(name);
    await Promise.all(calls);
  });
}

test("with callsPerWorker, calls still spread over the workers", async (t) => {
  const { pool, release, started } = openPool(t, { size: 2, callsPerWorker: 4 });
  await pool.ready;
  const calls = range(4).map((n) => pool.call.hold(n));
  await started(...range(4));
  range(4).forEach((n) => void release(n));
  const ids = await Promise.all(calls);
  assert.equal(ids.filter((id) => id === ids[0]).length, 2);
});

test("retireAfter replaces a worker after that many calls, with teardown, and counts no death", async (t) => {
  const [tornDown, errors] = [[], []];
  const teardown = async (link) => tornDown.push(await link.call.id());
  const { pool } = openPool(t, { retireAfter: 3, teardown, onWorkerError: (error) => errors.push(error) });
  const ids = await Promise.all(range(7).map((n) => (n % 2 ? pool.call : pool.with({ key: 1 })).id()));
  const distinct = [...new Set(ids)];
  assert.same(distinct.map((one) => ids.filter((id) => id === one).length).sort(), [1, 3, 3]);
  await pool.close();
  assert.same([tornDown.sort(), errors, pool.stats().deaths], [distinct.sort(), [], 0]);
});

test("a worker that is due to retire finishes its stream, and stays for its stubs", async (t) => {
  const tornDown = [];
  const { pool, release } = openPool(t, { retireAfter: 1, teardown: () => tornDown.push(1) });
  const { stream, id } = await startStream(pool.call, "a");
  const stub = await pool.call.object();
  assert.same([(await stub.id()) === id, await pool.call.id(), tornDown], [false, await stub.id(), []]);
  release("a");
  assert.same(await readAll(stream), [id]);
  await until(() => tornDown.length === 1);
  releaseStub(stub);
  await until(() => tornDown.length === 2);
  assert.equal(await pool.call.double(2), 4);
});

test("teardown runs for an idle worker, but not by force or for a dead one", async (t) => {
  let teardowns = 0;
  const { pool } = openPool(t, { minSize: 0, idleTimeout: 1, teardown: () => teardowns++ });
  await pool.call.id();
  await until(() => teardowns === 1);
  await assert.rejects(pool.call.exit(), { code: "WORKER_FAILED" });
  const stub = await pool.call.object();
  await pool.close({ force: true });
  await assert.rejects(stub.id(), { code: "CLOSED" });
  assert.equal(teardowns, 1);
});

test("a teardown that throws is reported, and force or a time-out ends one that hangs", async (t) => {
  const errors = [];
  const cause = new Error("cannot flush");
  const failing = openPool(t, { teardown: () => Promise.reject(cause), onWorkerError: (error) => errors.push(error) });
  await failing.pool.ready;
  await failing.pool.close();
  assert.same([errors.length, errors[0].code, errors[0].cause === cause], [1, "WORKER_FAILED", true]);

  for (const options of [{ force: true }, { timeout: 10 }]) {
    const { pool, started } = openPool(t, { teardown: (link) => link.call.hold("teardown") });
    await pool.ready;
    const closing = pool.close();
    await started("teardown");
    await Promise.all([pool.close(options), closing]);
    assert.equal(pool.stats().workers, 0);
  }
});

test("a pool that has been ready outlasts an outage, and rejects with its cause meanwhile", async (t) => {
  const cause = new Error("no database");
  const errors = [];
  let isDown = false;
  const setup = () => isDown && Promise.reject(cause);
  const { pool, release, started } = openPool(t, { setup, onWorkerError: (error) => errors.push(error) });
  const keyed = pool.with({ key: "k" });
  const doomed = keyed.hold("a");
  await started("a");
  const waiting = [keyed.id(), pool.with({ priority: 1 }).id()];
  isDown = true;
  release("a", "exit");
  await assert.rejects(doomed, { code: "WORKER_FAILED" });
  const expected = { code: "WORKER_FAILED", cause };
  await Promise.all(waiting.map((call) => assert.rejects(call, expected)));
  for (const later of [pool.call.id, keyed.id, pool.broadcast.id, pool.capacity])
    await assert.rejects(later(), expected);
  await until(() => errors.length >= 5);
  assert.same(
    errors.slice(0, 5).map((error) => error.cause === cause),
    [false, true, true, true, true],
  );
  isDown = false;
  await until(async () => (await outcome(keyed.double(2))) === 4);
  assert.same([await pool.broadcast.double(3), pool.stats().deaths], [[6], errors.length]);
});

test("while one place is down, the others work, and its keys come back with it", async (t) => {
  let isDown = false;
  const workers = [];
  const spawn = () => {
    if (isDown) throw new Error("no threads");
    workers.push(t.spawn("pool"));
    return workers.at(-1);
  };
  const pool = createPool(spawn, { ...env.options, size: 2 });
  t.defer(() => pool.close({ force: true }));
  await pool.ready;
  isDown = true;
  await assert.rejects(pool.with({ key: 0 }).exit(), { code: "WORKER_FAILED" });
  await assert.rejects(pool.with({ key: 0 }).id(), { message: /no threads/ });
  assert.same(
    [await pool.call.double(1), await pool.with({ key: 1 }).double(2), await pool.broadcast.double(3)],
    [2, 4, [6]],
  );
  isDown = false;
  await until(async () => (await outcome(pool.with({ key: 0 }).double(1))) === 2);
  assert.equal(workers.length, 3);
});

test("a worker with a stream is busy, is chosen last, and still takes calls and keys", async (t) => {
  const { pool, release } = openPool(t, { size: 2 });
  await pool.ready;
  const keyed = pool.with({ key: 0 });
  const first = await startStream(keyed, "a");
  assert.equal(pool.stats().busy, 1);
  const second = await startStream(pool.call, "b");
  assert(second.id !== first.id);
  assert.same([pool.stats().busy, await keyed.id(), await pool.call.double(1)], [2, first.id, 2]);
  release("b");
  await readAll(second.stream);
  assert.same([pool.stats().busy, await pool.call.id()], [1, second.id]);
  release("a");
  await first.stream.return();
  assert.equal(pool.stats().busy, 0);
});

test("a worker is not retired for idleness before its stream has been read", async (t) => {
  const { pool } = openPool(t, { minSize: 0, idleTimeout: 1 });
  const stream = await pool.call.count(3);
  await sleep(40);
  assert.same(await readAll(stream), [0, 1, 2]);
  await until(() => pool.stats().workers === 0);
});

test("close() waits for streams, also of calls that are still queued, and for the calls of stubs", async (t) => {
  const { pool, release } = openPool(t);
  const stub = await pool.call.object();
  const { stream, id } = await startStream(pool.call, "a");
  const [held, queued, called] = [pool.call.hold("b"), readAll(pool.call.gated("c")), stub.gate("d")];
  const closing = pool.close();
  for (const name of ["a", "b", "c", "d"]) {
    assert(await staysPending(closing), name);
    release(name);
    if (name === "a") assert.same(await readAll(stream), [id]);
  }
  assert.same(await Promise.all([held, queued, called, closing]), [id, [id, id], undefined, undefined]);
});

test("close() does not wait for ever for a stream that nobody reads, nor at all for one of setup", async (t) => {
  const dropped = openPool(t).pool;
  const unread = await dropped.call.count(1);
  const links = [];
  const { pool } = openPool(t, { setup: (link) => links.push(link) });
  await pool.ready;
  const cut = assert.rejects(readAll(links[0].call.gated("never")), { code: "CLOSED" });
  assert.same([await pool.call.double(1), pool.stats().busy], [2, 0]);
  await Promise.all([pool.close(), dropped.close(), cut]);
  await assert.rejects(unread.next(), { code: "CLOSED" });
});

test("killing a call's worker costs no call that has not started", async (t) => {
  const errors = [];
  const { pool, log, started } = openPool(t, { killAfter: 0, onWorkerError: (error) => errors.push(error.message) });
  // Short calls of the same method would have the next ones sent ahead.
  await Promise.all(range(200).map(() => pool.call.apply(() => {})));
  const stop = new AbortController();
  const doomed = outcome(pool.with({ signal: stop.signal }).hold("a"));
  const others = range(50).map((n) => pool.call.apply(() => void log.push(n), { nested: [n] }));
  await started("a");
  stop.abort();
  await Promise.all(others);
  assert.same([await doomed, log.filter(Number.isInteger), errors.length], ["AbortError", range(50), 1]);
  assert(/killed/.test(errors[0]));
});

for (const [worker, callsPerWorker] of [
  ["pool", 4],
  ["pool-scheduled", 1],
]) {
  test(`nor one that could have started beside the stuck call: ${worker}`, async (t) => {
    const { pool, started } = openPool(t, { worker, callsPerWorker, killAfter: 0 });
    await pool.ready;
    const stop = new AbortController();
    const doomed = outcome(pool.with({ signal: stop.signal }).hang("a"));
    const bytes = new Uint8Array(2 ** 21).fill(7);
    const urgently = pool.with({ deadline: 60_000 });
    await started("a");
    const others = [urgently.double(1), urgently.echo(bytes), pool.with({ key: 1, deadline: 50_000 }).double(2)];
    stop.abort();
    assert.same([await doomed, await Promise.all(others)], ["AbortError", [2, bytes, 4]]);
  });
}

test("with killAfter, calls still overlap", async (t) => {
  const { pool, started, release } = openPool(t, { callsPerWorker: 3, killAfter: 1000 });
  const held = ["a", "b", "c"].map((name) => pool.call.hold(name));
  await started("a", "b", "c");
  for (const name of ["a", "b", "c"]) release(name);
  assert.same(new Set(await Promise.all(held)).size, 1);
});

test("and do so after a job that called the pool has been aborted", async (t) => {
  const { pool, started, release } = openPool(t, { callsPerWorker: 3, killAfter: 1000 });
  const held = [pool.call.hold("a")];
  await started("a");
  const stop = new AbortController();
  const bytes = new Uint8Array(8);
  const callPool = () => {
    const call = pool.call.echo(transfer(bytes, [bytes.buffer]));
    stop.abort();
    return outcome(call);
  };
  await outcome(createScheduler().run(callPool, [], { signal: stop.signal }));
  const more = new Uint8Array(8);
  assert.same(await pool.call.echo(transfer(more, [more.buffer])), new Uint8Array(8));
  release("a");
  await Promise.all(held);
});

test("with killAfter, later calls do not overtake one that has a key and a transfer", async (t) => {
  const { pool, log, started, release } = openPool(t, { callsPerWorker: 4, killAfter: 1000 });
  const held = pool.call.hold("a");
  await started("a");
  const bytes = new Uint8Array(8);
  await Promise.all([pool.with({ key: 1 }).mark("keyed", transfer(bytes, [bytes.buffer])), pool.call.mark("later")]);
  release("a");
  await held;
  assert.same(log, ["a", "keyed", "later"]);
});

test("a pool's function may call its pool, or close it", async (t) => {
  let spawned = 0;
  let inside = () => {};
  const spawn = () => {
    spawned++;
    inside();
    return t.spawn("pool");
  };
  const pool = createPool(spawn, { ...env.options, size: 1, minSize: 0, retireAfter: 2 });
  t.defer(() => pool.close({ force: true }));
  let inner;
  inside = () => {
    inner = pool.call.double(2);
  };
  assert.same([await pool.call.double(1), await inner, spawned], [2, 4, 1]);
  inside = () => {
    inner = pool.close({ force: true });
  };
  assert.same([await outcome(pool.call.double(3)), await inner, pool.stats().workers], ["CLOSED", undefined, 0]);
});

test("a worker that has had its calls has no room for more", async (t) => {
  const { pool, started, release } = openPool(t, { callsPerWorker: 4, retireAfter: 1, maxQueue: 0 });
  const held = pool.call.hold("a");
  await started("a");
  assert.same(await outcome(pool.call.double(1)), "QUEUE_FULL");
  const room = pool.capacity();
  assert(await staysPending(room));
  release("a");
  await Promise.all([held, room]);
  assert.same(await pool.call.double(1), 2);
});

test("ready resolves though workers retire all the time", async (t) => {
  const { pool } = openPool(t, { size: 3, retireAfter: 1 });
  let isReady = false;
  const keepCalling = async () => {
    while (!isReady) await pool.call.id();
  };
  const loops = range(4).map(keepCalling);
  await pool.ready;
  isReady = true;
  await Promise.all(loops);
  assert(pool.stats().completed >= 4);
});

test("leaving a map ends the streams that it has not handed out", async (t) => {
  const { pool } = openPool(t);
  for await (const stream of pool.map("count", [1, 2, 3])) {
    await readAll(stream);
    await until(() => pool.stats().completed > 1);
    assert.same(pool.stats().busy, 1);
    break;
  }
  await until(() => pool.stats().busy === 0);
});

test("a map whose onProgress throws ends the stream of that item", async (t) => {
  const { pool } = openPool(t);
  const onProgress = () => {
    throw new Error("no progress bar");
  };
  await assert.rejects(pool.map("count", [1], { onProgress }).next(), { message: "no progress bar" });
  // Not `until`, since the garbage collector would end the stream in the end.
  await pool.call.id();
  assert.equal(pool.stats().busy, 0);
});

test("a call with nested arguments goes to an idle worker, after many short calls too", async (t) => {
  const { pool, release, started } = openPool(t, { size: 2 });
  await pool.ready;
  for (const i of range(500)) await pool.call.holdOrEcho(i);
  const held = pool.call.holdOrEcho("a");
  assert.same(await pool.call.holdOrEcho({ a: { b: 1 } }), { a: { b: 1 } });
  await started("a");
  release("a");
  await held;
});

test("while starts fail, a worker with a stream takes the calls", async (t) => {
  let starts = 0;
  // The second start fails, and all after it hang.
  const setup = () => ++starts > 1 && (starts > 2 ? new Promise(() => {}) : Promise.reject(new Error("no database")));
  const { pool } = openPool(t, { size: 3, minSize: 1, setup, startTimeout: 1e6 });
  await pool.ready;
  const { stream, id } = await startStream(pool.call, "a");
  assert.same(await pool.call.id(), id);
  await stream.return();
});

test("close() waits for the call of a stub that has been released since", async (t) => {
  const { pool, release } = openPool(t);
  const stub = await pool.call.object();
  const called = stub.gate("a");
  releaseStub(stub);
  const closing = pool.close();
  assert(await staysPending(closing));
  release("a");
  assert.same(await Promise.all([called, closing]), [undefined, undefined]);
});

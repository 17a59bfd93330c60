import { createPool, transfer } from "stretto";
import { Barrier } from "stretto/shared";
import { assert, env, sleep, test, until } from "../harness/kit.js";
import { openPool, outcome, range, sharing } from "./pool-kit.js";

test("bad options are refused, by name", async (t) => {
  const spawn = () => assert(false, "spawned");
  const bad = [{ size: 0 }, { size: 1.5 }, { minSize: 3, size: 2 }, { strategy: "x" }, { maxQueue: -1 }, { sise: 1 }];
  for (const options of bad) {
    assert.throws(() => createPool(spawn, options), { code: "BAD_OPTION", message: RegExp(Object.keys(options)[0]) });
  }
  assert.throws(() => createPool("worker.js"), { code: "BAD_OPTION" });
  const { pool, workers } = openPool(t, { minSize: 0 });
  assert.throws(() => pool.with({ key: {} }), { code: "BAD_OPTION", message: /key/ });
  assert.throws(() => pool.map("echo", 5), { code: "BAD_OPTION", message: /iterable/ });
  assert.throws(() => pool.map("echo", [], { concurrency: 0 }), { code: "BAD_OPTION", message: /concurrency/ });
  await pool.ready;
  assert.equal(workers.length, 0);
});

test("a flat record that waits is as it was at the call, and its getters run once", async (t) => {
  const { pool, release, started } = openPool(t);
  const held = pool.call.hold("a");
  await started("a");
  let reads = 0;
  const flat = JSON.parse('{"n": 1, "__proto__": "text"}');
  const withGetter = Object.defineProperty({ n: 1 }, "reads", { enumerable: true, get: () => ++reads });
  const calls = [pool.call.echo(flat), pool.call.echo(withGetter)];
  flat.n = withGetter.n = 2;
  release("a");
  await held;
  assert.same(await Promise.all(calls), [JSON.parse('{"n": 1, "__proto__": "text"}'), { n: 1, reads: 1 }]);
  assert.equal(reads, 1);
});

test("small arguments that wait arrive as a link would deliver them", async (t) => {
  const { pool, release, started } = openPool(t);
  const make = () => {
    const twice = { n: 1 };
    const sparse = Object.assign(new Array(3), { 1: "a", extra: [2] });
    const nested = { at: { x: 1 }, list: [[1], null], floats: Float32Array.of(1, 2, 3).subarray(1) };
    return [nested, [twice, twice], sparse, JSON.parse('{"__proto__": {"a": 1}, "b": {}}'), [new Date(0)]];
  };
  const expected = [];
  for (const value of make()) expected.push(await pool.call.echo(value));
  const held = pool.call.hold("a");
  await started("a");
  const values = make();
  const calls = values.map((value) => pool.call.echo(value));
  values[0].at.x = values[0].list[0][0] = values[0].floats[0] = values[1][0].n = values[2].extra[0] = 9;
  release("a");
  await held;
  assert.same(await Promise.all(calls), expected);
});

test("arguments are read, and transfers detached, at the call, even if it waits", async (t) => {
  const { pool, release } = openPool(t);
  const check = async (free) => {
    const point = { x: 1, bytes: new Uint8Array(300_000) };
    const moved = new Uint8Array([1, 2, 3]);
    const calls = [pool.call.echo(point), pool.call.echo(transfer(moved, [moved.buffer]))];
    calls.push(pool.call.apply((n) => n + 1, 1));
    assert.equal(moved.length, 0);
    point.x = point.bytes[0] = 2;
    await assert.rejects(pool.call.echo(new WeakMap()), { code: "NOT_CLONEABLE" });
    free?.();
    assert.same(await Promise.all(calls), [{ x: 1, bytes: new Uint8Array(300_000) }, new Uint8Array([1, 2, 3]), 2]);
  };
  // While the worker starts, while it is idle, and while it is busy.
  await check();
  await check();
  const held = pool.call.hold("a");
  await check(() => release("a"));
  await held;

  await assert.rejects(pool.call.double(-1), { name: "RangeError", message: "negative" });
  await assert.rejects(pool.call.nothing(), { code: "UNKNOWN_METHOD" });
  const streamed = [];
  for await (const n of await pool.call.count(3)) streamed.push(n);
  assert.same(streamed, [0, 1, 2]);
});

test("waiting calls go by deadline, then priority, then arrival", async (t) => {
  const { pool, log, release, started } = openPool(t);
  await pool.call.mark("warm");
  const calls = [pool.call.hold("a")];
  await started("a");
  const deadlineAt = performance.now() + 60_000;
  const submitted = {
    low: { priority: -1 },
    // Without shared memory, one that has been sent ahead would stay ahead. Options keep it here.
    first: env.transport === "shared" ? undefined : { priority: 0 },
    second: { priority: 0 },
    high: { priority: 5 },
    late: { deadlineAt: deadlineAt + 1, priority: 9 },
    soon: { deadlineAt },
    "soon and high": { deadlineAt, priority: 1 },
  };
  for (const [name, options] of Object.entries(submitted))
    calls.push((options ? pool.with(options) : pool.call).mark(name));
  release("a");
  await Promise.all(calls);
  assert.same(log.slice(2), ["soon and high", "soon", "late", "high", "first", "second", "low"]);
});

for (const strategy of ["least-busy", "round-robin", "random"]) {
  test(`${strategy}: uses every worker, one call at a time, and holds none behind a long one`, async (t) => {
    const { pool, release, started } = openPool(t, { size: 2, strategy });
    await pool.ready;
    const ids = [];
    for (let i = 0; i < 40; i++) ids.push(await pool.call.id());
    if (strategy === "round-robin") assert(ids.every((id, i) => id !== ids[i + 1]));
    if (strategy === "random") assert(new Set(ids).size === 2 && ids.some((id, i) => id === ids[i + 1]));

    const results = await Promise.all(range(100).map((i) => pool.call.overlap(i)));
    assert(results.every(({ value, others }, i) => value === i && others === 0));
    assert.equal(new Set(results.map(({ id }) => id)).size, 2);

    const held = pool.call.hold("long");
    const shorts = Promise.all(range(300).map(() => pool.call.id()));
    await started("long");
    const [free, ...rest] = new Set(await shorts);
    assert.same(rest, []);
    release("long");
    assert((await held) !== free);
  });
}

test(
  "no call sticks behind one that holds its thread, however many are taken back",
  async (t) => {
    const { pool, started } = openPool(t, { size: 2 });
    await pool.ready;
    const flag = new Int32Array(new SharedArrayBuffer(4));
    const blocked = pool.call.block(flag);
    await started("block");
    // Each round sends a call ahead to the blocked worker. There are more rounds than claim words.
    for (let i = 0; i < 1200; i++) await Promise.all(range(3).map((n) => pool.call.double(n)));
    Atomics.store(flag, 0, 1);
    Atomics.notify(flag, 0);
    await blocked;
    assert.equal(new Set(await pool.broadcast.id()).size, 2);
  },
  sharing,
);

test("calls with one key run on one worker, in order, whatever their urgency", async (t) => {
  const { pool, log, release, started } = openPool(t, { size: 2 });
  const keys = ["a", "b", "c", "d", 0, 1, -7, 0.5];
  const homes = await Promise.all(keys.map((key) => Promise.all(range(5).map(() => pool.with({ key }).id()))));
  assert(homes.every((ids) => new Set(ids).size === 1));
  assert.equal(new Set(homes.flat()).size, 2);

  const stop = new AbortController();
  const calls = [
    pool.with({ key: "k", signal: stop.signal }).hold("first"),
    pool.with({ key: "k", priority: -1 }).mark("second"),
    pool.with({ key: "k", signal: stop.signal }).mark("never"),
    pool.with({ key: "k", deadline: 0 }).mark("third"),
  ].map(outcome);
  await started("first");
  stop.abort();
  await started("first aborted");
  await pool.call.id();
  assert.same(log, ["first", "first aborted"], "an aborted call keeps its key until it has stopped");
  release("first");
  assert.same(await Promise.all(calls), ["AbortError", "second", "AbortError", "third"]);
  assert.same(log.slice(2), ["second", "third"]);
});

test("broadcast runs once on every worker, at the same time, and past a full queue", async (t) => {
  const { pool, log } = openPool(t, { size: 2, maxQueue: 0 });
  assert.same(await Promise.all([pool.broadcast.mark("x"), pool.broadcast.double(2)]), [
    ["x", "x"],
    [4, 4],
  ]);
  assert.same(log, ["x", "x"]);
  const ids = await (env.transport === "shared" ? pool.broadcast.meet(new Barrier(2)) : pool.broadcast.id());
  assert.equal(new Set(ids).size, 2);
  await assert.rejects(pool.broadcast.double(-1), { name: "RangeError" });
});

test("workers start on demand, retire when idle, and start again", async (t) => {
  const setup = (link) => link.call.keep("prepared");
  const { pool, workers, release, started } = openPool(t, { size: 2, minSize: 1, idleTimeout: 20, setup });
  for (let i = 0; i < 3; i++) assert.equal(await pool.call.kept(), "prepared");
  assert.equal(workers.length, 1);
  const held = [pool.call.hold("a"), pool.call.hold("b")];
  await started("a", "b");
  await sleep(40);
  assert.equal(pool.stats().workers, 2, "a busy worker stays");
  release("b");
  await until(() => pool.stats().workers === 1);
  assert.equal(await pool.call.kept(), "prepared");
  assert.equal(workers.length, 3);
  release("a");
  await Promise.all(held);
  assert.equal(pool.stats().deaths, 0);
});

test("past maxQueue a call is refused, and capacity() gives each waiter a place", async (t) => {
  const { pool, release, started } = openPool(t, { maxQueue: 2 });
  const calls = [pool.call.hold("a"), pool.call.double(1), pool.call.double(2)];
  const bytes = new Uint8Array(4);
  await assert.rejects(pool.call.echo(transfer(bytes, [bytes.buffer])), { code: "QUEUE_FULL", message: /capacity/ });
  assert.equal(bytes.length, 4, "a refused call transfers nothing");
  await started("a");
  const woken = [];
  const waiters = range(300).map(async (i) => {
    await pool.capacity();
    woken.push(i);
    // One that makes no call must not use up the wake-up.
    return i % 3 === 0 ? 2 * i : pool.call.double(i);
  });
  await sleep(5);
  assert.same([woken, pool.stats().queued], [[], 2]);
  release("a");
  assert.same(
    await Promise.all(waiters),
    range(300).map((i) => 2 * i),
  );
  assert.same(woken, range(300));
  await Promise.all(calls);
});

test("stats count calls, waits and missed deadlines", async (t) => {
  const { pool, release, started } = openPool(t);
  await pool.ready;
  const calls = [pool.call.hold("a"), pool.with({ deadline: 1 }).id(), pool.with({ deadline: 1e6 }).double(-1)];
  const settled = Promise.allSettled(calls);
  await started("a");
  await sleep(30);
  const during = pool.stats();
  assert.same([during.workers, during.busy, during.queued, during.completed], [1, 1, 2, 0]);
  assert(during.utilisation > 0);
  await assert.rejects(pool.with({ deadline: 1, onMiss: "drop" }).id(), { code: "DEADLINE_MISSED" });
  release("a");
  await settled;
  const { utilisation, waitTime, runTime, ...counts } = pool.stats();
  assert.same(counts, {
    workers: 1,
    busy: 0,
    queued: 0,
    completed: 2,
    failed: 2,
    rejected: 0,
    missedDeadlines: 2,
    deaths: 0,
  });
  for (const { p50, p99, max } of [waitTime, runTime]) assert(p50 <= p99 && p99 >= 25 && max >= 25);
  await sleep(10);
  assert(pool.stats().utilisation < utilisation && utilisation <= 1);
});

test(
  "the caller's AsyncLocalStorage context survives a call",
  async (t) => {
    const storage = new (process.getBuiltinModule("node:async_hooks").AsyncLocalStorage)();
    const { pool } = openPool(t, { maxQueue: 2 });
    const use = async () => {
      await pool.capacity();
      await pool.call.id();
      const seen = [storage.getStore()];
      const onProgress = () => seen.push(storage.getStore());
      for await (const _ of pool.map("echo", [1], { onProgress })) seen.push(storage.getStore());
      return seen;
    };
    assert.same(
      await Promise.all(range(10).map((i) => storage.run(i, use))),
      range(10).map((i) => [i, i, i]),
    );
  },
  { needs: (env) => env.node },
);

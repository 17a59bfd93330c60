import { createPool, transfer } from "stretto";
import { assert, env, sleep, test, until } from "../harness/kit.js";
import { openPool, outcome, range, sharing } from "./pool-kit.js";

test("an aborted call that waits never starts, and a running one sees its signal", async (t) => {
  const { pool, log, release, started } = openPool(t);
  const reason = new Error("enough");
  const abortOne = async (name) => {
    const stop = new AbortController();
    const call = pool.with({ signal: stop.signal }).mark(name);
    stop.abort(reason);
    assert.equal(await assert.rejects(call), reason);
  };
  assert.equal(await assert.rejects(pool.with({ signal: AbortSignal.abort(reason) }).mark("before")), reason);
  await abortOne("while starting");

  const stop = new AbortController();
  const running = pool.with({ signal: stop.signal }).hold("a");
  await started("a");
  // More than there are claim words.
  await Promise.all(range(1100).map(abortOne));
  await assert.rejects(pool.with({ timeout: 1 }).mark("timed out"), { code: "TIMEOUT" });
  const byGetter = new AbortController();
  const aborting = Object.defineProperty({}, "x", { enumerable: true, get: () => byGetter.abort(reason) });
  assert.equal(await assert.rejects(pool.with({ signal: byGetter.signal }).mark(aborting)), reason);
  stop.abort(reason);
  assert.equal(await assert.rejects(running), reason);
  await started("a aborted");
  release("a");
  await pool.call.mark("after");
  assert.same(log, ["a", "a aborted", "after"]);
});

test(
  "an abort reaches a synchronous loop, and the call behind it with that signal never starts",
  async (t) => {
    const { pool, log, started } = openPool(t);
    for (const round of range(10)) {
      const stop = new AbortController();
      const stoppable = pool.with({ signal: stop.signal });
      const calls = [stoppable.spin(round), stoppable.mark("never")].map(outcome);
      await started(round);
      stop.abort();
      assert.same(await Promise.all(calls), ["AbortError", "AbortError"]);
    }
    await pool.call.id();
    assert.same([log, pool.stats().deaths], [range(10), 0]);
  },
  sharing,
);

for (const worker of ["pool", "pool-scheduled"]) {
  test(`killAfter replaces a worker that ignores an abort, and no other: ${worker}`, async (t) => {
    const { pool, release, started } = openPool(t, { worker, killAfter: 250 });
    const first = await pool.call.id();
    const abortWhileHeld = async (name) => {
      const stop = new AbortController();
      const call = pool.with({ signal: stop.signal }).hold(name);
      await started(name);
      stop.abort();
      await assert.rejects(call, { name: "AbortError" });
    };
    await abortWhileHeld("stops");
    release("stops");
    assert.equal(await pool.call.id(), first);
    await abortWhileHeld("ignores");
    const abortedAt = performance.now();
    assert((await pool.with({ priority: 0 }).id()) !== first);
    assert(performance.now() - abortedAt > 100, "the first call's timer was left running");
    assert.equal(pool.stats().deaths, 1);
  });
}

test("when a worker dies, its running call rejects, and the waiting ones run once on its replacement", async (t) => {
  const { pool, log, release, started } = openPool(t, { setup: (link) => link.call.keep("prepared") });
  const keyed = pool.with({ key: "k" });
  const doomed = keyed.hold("doomed");
  await started("doomed");
  const bytes = new Uint8Array([7]);
  const waiting = [...range(3).map((n) => pool.call.mark(n)), keyed.mark(3), keyed.mark(4)];
  waiting.push(pool.call.echo(transfer(bytes, [bytes.buffer])), pool.call.kept());
  release("doomed", "exit");
  await assert.rejects(doomed, { code: "WORKER_FAILED" });
  assert.same(await Promise.all(waiting), [...range(5), new Uint8Array([7]), "prepared"]);
  assert.same(log, ["doomed", ...range(5)]);

  await pool.call.exitSoon();
  await until(() => pool.stats().deaths === 2);
  assert.equal(await pool.call.kept(), "prepared", "an idle worker is replaced too");
});

test("a death among pipelined calls settles each, and runs none twice", async (t) => {
  const { pool, log } = openPool(t, { size: 2 });
  await pool.ready;
  await Promise.all(range(200).map(() => pool.call.mark("warm")));
  const results = await Promise.all(range(400).map((i) => outcome(i === 200 ? pool.call.exit() : pool.call.mark(i))));
  const ran = log.filter((name) => name !== "warm");
  assert.equal(new Set(ran).size, ran.length);
  assert(results.every((result, i) => result === "WORKER_FAILED" || (result === i && ran.includes(i))));
  const failed = range(400).filter((i) => results[i] !== i);
  if (env.transport === "shared" || env.engine.startsWith("node")) assert.same(failed, [200]);
  else assert(failed.includes(200));
});

const STARTS = {
  "its script throws": [{ worker: "throws-at-start" }, /broken at start/],
  "setup rejects": [{ setup: () => Promise.reject(new Error("no database")) }, /no database/],
  "it never exposes anything": [{ worker: "silent", startTimeout: 20 }, /expose\(\)/],
};

for (const [why, [options, message]] of Object.entries(STARTS)) {
  test(`a worker that never starts is given up, with the cause: ${why}`, async (t) => {
    const { pool, workers } = openPool(t, { ...options, maxQueue: 2 });
    const waiting = [pool.call.id(), pool.with({ key: 1 }).id(), pool.broadcast.id(), pool.capacity(), pool.ready];
    const expected = { code: "WORKER_FAILED", message };
    await Promise.all(waiting.map((promise) => assert.rejects(promise, expected)));
    assert((await assert.rejects(pool.call.id(), expected)).cause);
    assert.equal(workers.length, 3);
    await pool.close();
  });
}

test("a function that makes no worker fails the calls, and one failed start does not", async (t) => {
  for (const minSize of [0, 2]) {
    for (const [spawn, message] of [
      [() => assert(false, "no threads"), /no threads/],
      [() => {}, /must return a new Worker/],
    ]) {
      const pool = createPool(spawn, { size: 2, minSize });
      await assert.rejects(pool.call.id(), { code: "WORKER_FAILED", message });
      await pool.close();
    }
  }
  let starts = 0;
  const { pool } = openPool(t, { setup: () => assert(starts++ > 0) });
  assert.equal(await pool.call.double(2), 4);
  await pool.ready;
});

test("close() refuses new calls and drains the others, even from before the start", async (t) => {
  const { pool, release, started } = openPool(t, { maxQueue: 2 });
  const calls = [pool.call.hold("a"), pool.with({ key: 1 }).double(1), pool.with({ key: 1 }).double(2)];
  const room = pool.capacity();
  let closed = false;
  const closing = Promise.all([pool.close(), pool.close()]).then(() => (closed = true));
  const refused = [room, pool.capacity(), pool.call.id(), pool.broadcast.id(), pool.map("echo", [1]).next()];
  assert.same(await Promise.all(refused.map(outcome)), Array(5).fill("CLOSED"));
  await started("a");
  assert(!closed);
  release("a");
  await closing;
  assert.same((await Promise.all(calls)).slice(1), [2, 4]);
  assert.equal(pool.stats().workers, 0);
});

test("a forced close rejects every call, also during a drain", async (t) => {
  const { pool, log, started } = openPool(t);
  const keyed = pool.with({ key: 1 });
  const calls = [keyed.hold("a"), keyed.mark(1), keyed.mark(2), pool.call.mark(3), pool.call.mark(4)].map(outcome);
  await started("a");
  await Promise.all([pool.close(), pool.close({ force: true })]);
  assert.same(await Promise.all(calls), Array(5).fill("CLOSED"));
  assert.same(log, ["a"]);
});

test("close() settles while starting, in setup, past an ignored abort, and from a getter", async (t) => {
  for (const force of [false, true]) {
    const { pool } = openPool(t);
    await pool.close({ force });
    await assert.rejects(pool.ready, { code: "CLOSED" });
  }

  let inSetup = false;
  const stuck = openPool(t, { setup: () => new Promise(() => (inSetup = true)) });
  await until(() => inSetup);
  await stuck.pool.close();

  const { pool, started, workers } = openPool(t);
  const stop = new AbortController();
  const ignored = outcome(pool.with({ signal: stop.signal }).hold("a"));
  await started("a");
  stop.abort();
  const closing = Object.defineProperty({}, "x", { enumerable: true, get: () => void pool.close() });
  assert.same(await Promise.all([ignored, outcome(pool.call.echo(closing))]), ["AbortError", "CLOSED"]);
  await pool.close();
  await sleep(5);
  assert.equal(workers.length, 1);
});

test("deadline, priority and signal reach a scheduled worker whose clock differs", async (t) => {
  const { pool, log, release, started } = openPool(t, { worker: "pool-scheduled" });
  const { remaining, ...job } = await pool.with({ deadline: 100_000, priority: 3, name: "n" }).job();
  assert.same(job, { priority: 3, name: "n" });
  assert(Math.abs(remaining - 100_000) < 10_000, `${remaining} ms remain`);
  assert.equal(await pool.with({ deadline: 100_000, onMiss: "drop" }).double(2), 4);

  const held = pool.call.hold("a");
  await started("a");
  const plain = pool.call.mark("plain");
  await pool.with({ deadline: 1000 }).mark("urgent");
  release("a");
  await Promise.all([held, plain]);
  assert.same(log, ["a", "urgent", "plain"]);

  const streamed = [];
  for await (const n of await pool.with({ priority: 1 }).count(3)) streamed.push(n);
  assert.same(streamed, [0, 1, 2]);
  await assert.rejects(pool.with({ deadline: 20, onMiss: "drop" }).spin("b"), { code: "DEADLINE_MISSED" });
  assert.equal(await pool.call.double(3), 6);
});

// A case that holds a thread lets it go only once the other thread has seen what it must. So none depends on speed.
import { connect, createPool, transfer } from "stretto";
import { assert, env, listen, test, until } from "../harness/kit.js";
import { busyFor } from "./classes.js";
import { BURST, HOLDS, microtasks, newFlag, raise, rows, sendBurst } from "./guarantees-kit.js";
import { outcome, range } from "./pool-kit.js";

/** Flags need shared memory, though the link may not use it. */
const withFlags = { needs: (env) => env.shared };

/** This many rows are more than any ring takes in one frame. */
const MANY_ROWS = 400;

function openPool(t, options) {
  const pool = createPool(() => t.spawn("guarantees"), { ...env.options, size: 1, ...options });
  t.defer(() => pool.close({ force: true }));
  return pool;
}

const OPENERS = { link: (t, options) => t.link("guarantees", options), pool: openPool };

// ---- A frame that has been sent needs nothing more from its sender, and batching is never visible ----

test(
  "notifications, callbacks and items arrive while their sender computes or blocks",
  async (t) => {
    let take;
    const link = t.link("guarantees", { expose: { take: (number) => take(number) } });
    for (const how of Object.keys(HOLDS)) {
      for (const way of ["notification", "callback"]) {
        const [afterOne, afterBurst] = [newFlag(), newFlag()];
        const callback = way === "callback" ? (number) => take(number) : undefined;
        take = () => raise(afterOne);
        assert(await link.call.reportThenHold(how, afterOne, callback), `one ${way}, and the sender ${how}`);

        const numbers = [];
        take = (number) => void (numbers.push(number) === BURST && raise(afterBurst));
        assert(await link.call.burstThenHold(how, afterBurst, callback), `${way}s, and the sender ${how}`);
        assert.same(numbers, range(BURST));
      }
      const flag = newFlag();
      const stream = await link.call.itemThenHold(how, flag);
      assert.equal((await stream.next()).value, "first");
      raise(flag);
      assert((await stream.next()).value, `an item, and the generator ${how}`);
    }
  },
  withFlags,
);

for (const [kind, open] of Object.entries(OPENERS)) {
  test(
    `an answer arrives while the next handler computes or blocks: ${kind}`,
    async (t) => {
      const { call } = open(t);
      const answers = [
        ["rows", 1, "computes"],
        ["rows", MANY_ROWS, "blocks"],
        ["rowsLater", 1, "blocks"],
        ["rowsLater", MANY_ROWS, "computes"],
      ];
      for (const [method, length, how] of answers) {
        const flag = newFlag();
        const [answer, held] = [call[method](length), call.hold(how, flag)];
        assert.equal((await answer).length, length);
        raise(flag);
        assert(await held, `${method}(${length}), and the next handler ${how}`);
      }
    },
    withFlags,
  );

  test(`an answer arrives though the next handler exits: ${kind}`, async (t) => {
    const { call } = open(t);
    const [answer, exit] = [call.rows(MANY_ROWS), outcome(call.exit())];
    assert.equal((await answer).length, MANY_ROWS);
    assert.equal(await exit, "WORKER_FAILED");
  });
}

test(
  "calls and notifications arrive while their caller computes",
  async (t) => {
    const link = t.link("guarantees");
    await link.ready;
    for (const way of ["notify", "call"]) {
      const flag = newFlag();
      const sent = [];
      sendBurst((number, value) => sent.push(link[way].take(number, value, number === BURST - 1 && flag)));
      assert(HOLDS.computes(flag), way);
      await Promise.all(sent);
      assert.same(await link.call.log(), range(BURST));
    }
  },
  withFlags,
);

for (const how of ["exits", "throws"]) {
  test(`notifications and a large answer arrive though their sender then ${how}`, async (t) => {
    const numbers = [];
    const link = t.link("guarantees", { expose: { take: (number) => void numbers.push(number) } });
    const answer = await link.call.burstThenEnd(how, MANY_ROWS);
    assert.same([answer.length, answer.at(-1)], [MANY_ROWS, rows(MANY_ROWS).at(-1)]);
    assert.same(numbers, range(BURST));
    // A browser's worker outlives an uncaught error.
    if (env.node || how === "exits") assert.equal((await link.closed).code, "WORKER_FAILED");
  });
}

test(
  "a call and a callback arrive though their sender exits while the receiver is busy",
  async (t) => {
    const log = [];
    const take = (way) => void log.push(way);
    const link = t.link("guarantees", { expose: { take } });
    await link.ready;
    const flag = newFlag();
    const exit = outcome(link.call.reportThenExit(take, flag));
    assert(HOLDS.computes(flag));
    busyFor(30);
    assert.equal(await exit, "WORKER_FAILED");
    assert.same(log, ["callback", "call", "notification"]);
  },
  withFlags,
);

// ---- One handler's microtasks run before the next handler starts ----

/** Enough handlers to outlast any batch, with chains of microtasks of several lengths. */
const DEPTHS = range(150).map((n) => [1, 0, 2, 40, 5][n % 5]);
const IN_TURN = DEPTHS.flatMap((_, n) => [`start ${n}`, `end ${n}`]);

test("a handler's microtasks run before the next handler starts, in both directions", async (t) => {
  const log = [];
  async function step(name, depth) {
    log.push(`start ${name}`);
    await microtasks(depth);
    log.push(`end ${name}`);
  }
  const link = t.link("guarantees", { expose: { step } });
  // The first round is sent before the worker has started.
  for (const way of ["call", "notify", "call"]) {
    const sent = DEPTHS.map((depth, n) => link[way].step(n, depth));
    assert.same(await link.call.log(), IN_TURN, way);
    await Promise.all(sent);
  }
  await link.call.stepBack(DEPTHS);
  assert.same(log.splice(0), IN_TURN, "calls from the worker");
  await link.call.stepBack(DEPTHS, step);
  assert.same(log, IN_TURN, "callbacks");
});

// ---- An answer that came in time wins ----

for (const [kind, open] of Object.entries(OPENERS)) {
  test(
    `an answer that came in time wins, though the caller was busy past the limit: ${kind}`,
    async (t) => {
      const to = open(t);
      await to.call.turnClockBack();
      const limits = [
        [{ timeout: 15 }, 1],
        [{ timeout: 15 }, MANY_ROWS],
        [{ deadline: 15, onMiss: "drop" }, 1],
      ];
      for (const [options, length] of limits) {
        const flag = newFlag();
        const answer = to.with(options).rowsThenRaise(length, flag);
        assert(HOLDS.computes(flag));
        busyFor(17);
        assert.equal((await answer).length, length);
      }
      await assert.rejects(to.with({ timeout: 1 }).never(), { code: "TIMEOUT" });
    },
    withFlags,
  );
}

// ---- What a link holds ----

test("a settled call leaves no listener on its signal, however it ended", async (t) => {
  const link = t.link("guarantees");
  const ends = {
    3: (remote) => remote.add(1, 2),
    TypeError: (remote) => remote.add(1n, 2),
    NOT_CLONEABLE: (remote) => remote.add(Symbol("unsendable")),
    CLOSED: (remote) => Promise.all([remote.never(), link.close()]),
  };
  const listeners = new Set();
  let added = 0;
  const { signal } = new AbortController();
  signal.addEventListener = (_, listener) => listeners.add(listener) && added++;
  signal.removeEventListener = (_, listener) => listeners.delete(listener);

  await link.ready;
  assert.equal(await outcome(link.with({ signal, timeout: 2 }).never()), "TIMEOUT");
  assert.equal(listeners.size, 0, "TIMEOUT");
  for (const [expected, end] of Object.entries(ends)) {
    assert.equal(String(await outcome(end(link.with({ signal })))), expected);
    assert.equal(listeners.size, 0, expected);
  }
  assert(added > 0);
});

test(
  "queuedBytes counts what waits, by whichever way it goes",
  async (t) => {
    const link = t.link("guarantees");
    const flag = newFlag();
    await link.ready;
    const held = link.call.hold("blocks", flag);
    const ways = {
      "small arrays": [200, () => new Uint8Array(2000)],
      "a large array": [1, () => new Uint8Array(400_000)],
      "a large string": [1, () => "x".repeat(400_000)],
      "a buffer that is moved": [1, (buffer = new ArrayBuffer(400_000)) => transfer(buffer, [buffer])],
    };
    for (const [way, [count, make]] of Object.entries(ways)) {
      const before = link.stats().queuedBytes;
      for (let i = 0; i < count; i++) link.notify.ignore(make());
      const added = link.stats().queuedBytes - before;
      assert(added >= 390_000 && added < 900_000, `${way} added ${added} bytes`);
    }
    raise(flag);
    assert(await held);
    await link.call.add(1, 2);
    // The receipt for the last call may be on its way still.
    await until(() => link.stats().queuedBytes < 1000);
  },
  withFlags,
);

// ---- Closing ----

for (const worker of ["guarantees", "guarantees-scheduled"]) {
  test(
    `close() lets notifications run, and the other end's clean-up finish: ${worker}`,
    async (t) => {
      const link = t.link(worker);
      const cleanUps = ["then, synchronous", "then, asynchronous", "a chain"].map((how) => [how, newFlag()]);
      const [atOnce, later] = [newFlag(), newFlag()];
      for (const [how, flag] of cleanUps) await link.call.onClosed(how, flag);
      for (let i = 0; i < 20; i++) {
        link.notify.raise(atOnce);
        link.notify.raiseLater(later);
      }
      await link.close();
      assert.same([atOnce[0], later[0]], [20, 20]);
      for (const [how, flag] of cleanUps) assert.equal(flag[0], 1, how);
    },
    withFlags,
  );
}

// ---- Streams and callbacks ----

test("a stream's batch ends when its items turn slow", async (t) => {
  const stream = await t.link("guarantees").call.quickThenSlow(1100, 100);
  let step = await stream.next();
  while (!step.done) step = await stream.next();
  assert(step.value >= 1 && step.value <= 10, `A timer waited for ${step.value} slow items.`);
});

test("a callback may return something unsendable, and only a caller that awaits it hears of that", async (t) => {
  const link = t.link("guarantees", { maxMessageBytes: 10_000 });
  const callbacks = [
    [() => Symbol("unsendable"), "NOT_CLONEABLE"],
    [() => ({ nested: [new WeakMap()] }), "NOT_CLONEABLE"],
    [async () => Symbol("unsendable"), "NOT_CLONEABLE"],
    [() => "x".repeat(20_000), "TOO_LARGE"],
  ];
  await link.call.watchStrays();
  for (const [callback, code] of callbacks) {
    await link.call.callAndForget(callback);
    assert.equal(await link.call.callAndAwait(callback), code);
  }
  assert.equal(await link.call.pending(), 0);
  assert.same(await link.call.strays(), []);
});

// ---- What a link leaves behind ----

const ENDINGS = {
  "close()": (link) => link.close(),
  "terminate()": (_, worker) => worker.terminate(),
  "the worker's exit": (link) => link.notify.exit(),
};

for (const [ending, end] of Object.entries(ENDINGS)) {
  test(`a worker has its own methods back after ${ending}`, async (t) => {
    const worker = t.spawn("guarantees");
    const methods = () => ["terminate", "emit", "postMessage"].map((key) => [worker[key], Object.hasOwn(worker, key)]);
    const before = methods().flat();
    const isAsBefore = () =>
      methods()
        .flat()
        .every((value, i) => value === before[i]);
    const link = connect(worker, env.options);
    await link.ready;
    assert(!isAsBefore(), "A link patches its worker");
    await end(link, worker);
    await link.closed;
    assert(isAsBefore());
  });
}

test("a worker's thread has its own hooks back when its last link has ended", async (t) => {
  const worker = t.spawn("thread-hooks");
  const { before, during, after } = await new Promise((resolve) => t.defer(listen(worker, resolve)));
  assert(JSON.stringify(during) !== JSON.stringify(before), "A link hooks its thread");
  assert.same(after, before);
});

// ---- Versions ----

/** With no start time-out, only the greeting can end the wait. */
const FOR_EVER = { startTimeout: Infinity };
const MISMATCH = { code: "UNSUPPORTED", message: /different versions/ };

test("a worker of another protocol version is refused at once", async (t) => {
  const link = t.link("other-version", FOR_EVER);
  const error = await assert.rejects(link.call.add(1, 2), MISMATCH);
  assert.equal(await assert.rejects(link.ready), error);
  assert.equal(await link.closed, error);
});

test("an end of a later version is refused too, and is told even if it missed the first greeting", async (t) => {
  const { port1, port2 } = new MessageChannel();
  const versions = [];
  t.defer(() => port2.close());
  t.defer(listen(port2, (data) => versions.push(data["@stretto"].version)));
  const link = connect(port1, { ...env.options, ...FOR_EVER });
  const own = await until(() => versions.pop());
  port2.postMessage({ "@stretto": { version: own + 1, step: 0 } });
  await assert.rejects(link.ready, MISMATCH);
  assert.equal(await until(() => versions[0]), own);
});

import fc from "fast-check";
import { connect, currentJob, transfer } from "stretto";
import { cloneable } from "../codec/arbitrary.js";
import { assert, env, listen, sleep, test, until } from "../harness/kit.js";
import { classes, Point } from "./classes.js";

const shared = { needs: (env) => env.transport === "shared" };
const nodeShared = { needs: (env) => env.node && env.transport === "shared" };
// A web worker of Deno gets no word that an error has ended it (test/runtimes/limits.test.js), so it cannot tell.
const tellsOfCrash = { needs: (env) => nodeShared.needs(env) && !(env.engine === "deno" && env.webWorkers) };
const echo = (value) => value;

/** Two workers with a link of their own. */
async function pair(t, options, expose) {
  const worker = t.spawn("blocking");
  const links = [t.link("blocking"), connect(worker, { ...env.options, expose })];
  const { port1, port2 } = new MessageChannel();
  await Promise.all([port1, port2].map((port, i) => links[i].call.linkTo(transfer(port, [port]), options)));
  return [...links, worker];
}

test(
  "a worker gets values from the main thread synchronously",
  async (t) => {
    const expose = {
      width: () => (env.node ? 0 : document.body.getBoundingClientRect().toJSON().width),
      fetched: (name) => sleep(20).then(() => ({ name, at: new Point(3, 4) })),
      fail() {
        throw Object.assign(new TypeError("no such node"), { selector: "#x" });
      },
    };
    const link = t.link("blocking", { expose, classes });
    assert.equal(await link.call.host("width"), expose.width());
    assert.same(await link.call.host("fetched", "a"), { name: "a", at: new Point(3, 4) });
    const error = await assert.rejects(link.call.host("fail"), { name: "TypeError", message: "no such node" });
    assert.equal(error.selector, "#x");
    await assert.rejects(link.call.host("missing"), { code: "UNKNOWN_METHOD" });
  },
  shared,
);

test("a worker may block before its event loop has ever turned", async (t) => {
  const link = t.link("blocks-first", { expose: { name: () => "parent" } });
  assert.equal(await link.call.first(), env.transport === "shared" ? "parent" : "UNSUPPORTED");
});

test(
  "any pure data of any size goes both ways",
  async (t) => {
    const link = t.link("blocking", { expose: { echo } });
    await fc.assert(
      fc.asyncProperty(cloneable, async (value) =>
        assert.same(await link.call.host("echo", value), structuredClone(value)),
      ),
      { seed: 3, numRuns: 60 },
    );
    const bytes = new Uint8Array(3_000_001).map((_, i) => i * 7);
    await link.call.hostEchoes({ bytes, text: "é\ud800".repeat(200_000), list: [...bytes.subarray(0, 200_000)] });
  },
  shared,
);

test(
  "a blocking call keeps its place behind earlier messages",
  async (t) => {
    let count = 0;
    const link = t.link("blocking", { expose: { record: (i) => i === count && count++, count: () => count } });
    assert.equal(await link.call.sequence(), 20_000);
  },
  shared,
);

test(
  "a small Buffer that is transferred arrives, and what cannot be transferred is refused in Stretto's words",
  async (t) => {
    const small = Buffer.from("pooled");
    const give = () => transfer(small, [small.buffer]);
    const link = t.link("blocking", { expose: { give, spoil: () => transfer({}, [{}]) } });
    assert.equal(`${await link.call.host("give")}`, "pooled");
    await assert.rejects(link.call.host("spoil"), { code: "NOT_CLONEABLE" });
  },
  nodeShared,
);

test(
  "a transferred result is copied and detached; one that needs the port works only in Node",
  async (t) => {
    const bytes = new Uint8Array(100_000).fill(2);
    const expose = { give: () => transfer(bytes, [bytes.buffer]), blob: () => new Blob(["abc"]), echo };
    const link = t.link("blocking", { expose });
    assert.same(await link.call.host("give"), new Uint8Array(100_000).fill(2));
    assert.equal(bytes.length, 0);
    if (env.node) assert.equal((await link.call.host("blob")).size, 3);
    else
      await assert.rejects(link.call.host("blob"), {
        code: "UNSUPPORTED",
        message: env.node ? /link\.call/ : /host object/,
      });
    assert.equal(await link.call.host("echo", 1), 1);
  },
  shared,
);

test(
  "shared buffers that the caller has seen cross in blocking calls, both ways",
  async (t) => {
    const mine = new Int32Array(new SharedArrayBuffer(8));
    const increment = (view) => {
      view[0]++;
      return view;
    };
    const link = t.link("blocking", { expose: { increment, mine: () => mine } });
    assert.same(await link.call.regions(), [100, 100]);
    await link.call.keep(mine);
    (await link.call.host("mine"))[1] = 9;
    assert.equal(mine[1], 9);
  },
  shared,
);

for (const size of [1, 500_000]) {
  test(
    `a late reply of ${size} bytes never reaches a later call, and the handler hears of the time-out`,
    async (t) => {
      let reason;
      let finish;
      const expose = {
        slow() {
          const { signal } = currentJob();
          signal.addEventListener("abort", () => (reason = signal.reason));
          return new Promise((resolve) => (finish = resolve));
        },
        next() {
          finish?.("x".repeat(size));
          return sleep(10).then(() => "next");
        },
      };
      const link = t.link("blocking", { expose });
      assert.same(await link.call.lateThenNext(), ["TIMEOUT", "next"]);
      // Where the thread was slow, the call was past its time before it could start.
      if (finish) assert.equal(reason.code, "TIMEOUT");
    },
    shared,
  );
}

test(
  "a call back into the blocked caller fails with DEADLOCK, at once or after an await",
  async (t) => {
    const expose = {
      direct: () => link.call.add(1, 2),
      viaCallback: (callback) => callback(),
      afterAwait: () => sleep(1).then(() => link.call.add(1, 2)),
    };
    const link = t.link("blocking", { expose });
    await assert.rejects(link.call.host("direct"), { code: "DEADLOCK" });
    await assert.rejects(
      link.call.host("viaCallback", () => 1),
      { code: "DEADLOCK" },
    );
    await assert.rejects(link.call.host("afterAwait"), { code: "DEADLOCK" });
    assert.equal(await link.call.add(1, 2), 3);
  },
  shared,
);

test(
  "an unrelated call waits for a blocked worker, and is answered",
  async (t) => {
    let finish;
    const link = t.link("blocking", { expose: { wait: () => new Promise((resolve) => (finish = resolve)) } });
    const blocked = link.call.host("wait");
    await until(() => finish);
    const unrelated = link.call.add(1, 2);
    finish("done");
    assert.same(await Promise.all([blocked, unrelated]), ["done", 3]);
  },
  shared,
);

test(
  "a storm of blocking calls starves neither timers nor frames",
  async (t) => {
    let timers = 0;
    let frames = env.node ? 10 : 0;
    let storming = false;
    const enough = () => {
      storming = true;
      return timers >= 20 && frames >= 10;
    };
    const link = t.link("blocking", { expose: { enough } });
    const storm = link.call.storm();
    await until(() => storming);
    const timer = setInterval(() => timers++, 1);
    t.defer(() => clearInterval(timer));
    const onFrame = () => ++frames < 10 && requestAnimationFrame(onFrame);
    if (!env.node) requestAnimationFrame(onFrame);
    assert((await storm) > 0);
  },
  shared,
);

test("where blocking is impossible it throws at once, and says why", async (t) => {
  const link = t.link("blocking", { expose: { echo } });
  const why = { "not-isolated": /Cross-Origin-Embedder-Policy/, "no-shared-buffer": /SharedArrayBuffer/ }[env.variant];
  if (env.transport === "message") {
    assert.throws(() => link.sync.add(1, 2), {
      code: "UNSUPPORTED",
      message: why ?? (env.node ? /transport/ : /no shared memory/),
    });
    await assert.rejects(link.call.host("echo", 1), {
      code: "UNSUPPORTED",
      message: why ?? (env.node ? /transport/ : /no shared memory/),
    });
  } else if (!env.node) assert.throws(() => link.sync.add(1, 2), { code: "UNSUPPORTED", message: /main thread/ });
  assert.equal(await link.call.add(1, 2), 3);
});

test("two workers link directly, and need no main thread for it", async (t) => {
  const [left, right] = await pair(t);
  assert.same([await left.call.peerCall("add", 1, 2), await right.call.peerCall("add", 3, 4)], [3, 7]);
  if (env.transport === "shared") assert.same(await left.call.peerSync("add", 5, 6), { value: 11 });
});

test(
  "links over ports that were just transferred all get shared memory, and lose no shared buffer",
  async (t) => {
    const links = [t.link("blocking"), t.link("blocking")];
    for (let round = 0; round < 100; round++) {
      const { port1, port2 } = new MessageChannel();
      const outcomes = [port1, port2].map((port, i) => links[i].call.shareOver(transfer(port, [port])));
      assert.same(
        await Promise.all(outcomes),
        outcomes.map(() => ["shared", 1]),
      );
      await Promise.all(links.map((link) => link.call.unlink()));
    }
  },
  shared,
);

test("a worker notices that the worker it is linked to was killed", async (t) => {
  const [left, , worker] = await pair(t);
  await worker.terminate();
  const error = await assert.rejects(left.call.peerCall("hang"));
  assert(["WORKER_FAILED", "CLOSED"].includes(error.code), error.code);
});

test(
  "two ends that wait on each other get DEADLOCK",
  async (t) => {
    const [left, right] = await pair(t);
    assert.equal((await left.call.peerSync("back")).error.code, "DEADLOCK");
    for (let round = 0; round < 20; round++) {
      const gate = new Int32Array(new SharedArrayBuffer(4));
      const outcomes = await Promise.all([left.call.meet(gate), right.call.meet(gate)]);
      const found = outcomes.map(({ value, error }) => value ?? error.code).sort();
      assert(/^(3|DEADLOCK),DEADLOCK$/.test(found.join()), found.join());
    }
  },
  shared,
);

for (const [how, code] of Object.entries({ close: "CLOSED", exit: "WORKER_FAILED", crash: "WORKER_FAILED" })) {
  test(
    `a blocked caller comes back at once on the peer's ${how}`,
    async (t) => {
      const [left] = await pair(t, { syncTimeout: Infinity });
      assert.equal((await left.call.peerSync(how)).error.code, code);
      assert.equal((await left.call.peerSync("add", 1, 2)).error.code, code);
    },
    how === "crash" ? tellsOfCrash : shared,
  );
}

test(
  "a blocked caller comes back by its time-out when the peer is killed",
  async (t) => {
    const [left, , worker] = await pair(t, { syncTimeout: 400 }, { hanging: () => void worker.terminate() });
    const { error } = await left.call.peerSync("hang");
    assert.equal(error.code, "TIMEOUT");
  },
  shared,
);

test(
  "Node's main thread may block on a worker, even one that is still starting",
  async (t) => {
    const link = t.link("blocking", { expose: { echo } });
    assert.equal(link.sync.add(1, 2), 3);
    assert.equal(link.sync.later("async", 10), "async");
    assert.throws(() => link.sync.host("echo", 1), { code: "DEADLOCK" });
    assert.throws(() => link.syncWith({ timeout: 50 }).timedOut(), { code: "TIMEOUT" });
    assert.throws(() => link.syncWith({ deadline: 20, onMiss: "drop" }).never(), { code: "DEADLINE_MISSED" });
    assert.throws(() => link.syncWith({ signal: AbortSignal.abort() }).add(1, 2), { name: "AbortError" });
    assert.equal(await link.call.add(3, 4), 7);
    await link.close();
    assert.throws(() => link.sync.add(1, 2), { code: "CLOSED" });
  },
  nodeShared,
);

test(
  "blocking on a worker that never starts times out",
  (t) => {
    const link = t.link("silent", { syncTimeout: 100, startTimeout: 100 });
    assert.throws(() => link.sync.add(1, 2), { code: "TIMEOUT", message: /syncTimeout/ });
  },
  nodeShared,
);

test(
  "a worker that blocks first is answered by a parent that connects late",
  async (t) => {
    const worker = t.spawn("blocks-first");
    await new Promise((resolve) => listen(worker, resolve));
    const link = connect(worker, { expose: { name: () => "late" } });
    t.defer(() => link.close());
    assert.equal(await link.call.first(), "late");
  },
  shared,
);

test(
  "a blocking call is refused inside an aborted job, and inside another's getter",
  async (t) => {
    const controller = new AbortController();
    const link = t.link("blocking", { expose: { echo, abort: () => controller.abort() } });
    await assert.rejects(link.with({ signal: controller.signal }).inAbortedJob(), { name: "AbortError" });
    assert.same(await link.call.log(), ["AbortError"]);
    assert.same(await link.call.fromGetter(), { inner: "UNSUPPORTED" });
  },
  shared,
);

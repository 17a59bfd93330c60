import { connect, transfer } from "stretto";
import { assert, env, test, until } from "../harness/kit.js";
import { busyFor } from "./classes.js";

/** A pending call, a later call and `closed` all give the same cause. */
async function assertEnded(link, pending, expected) {
  const error = await assert.rejects(pending, expected);
  await assert.rejects(link.call.add(1, 2), expected);
  assert.throws(() => link.notify.add(1, 2), expected);
  assert.equal(await link.closed, error);
  assert.equal(link.stats().pending, 0);
}

/** The web workers of Deno and Bun. They word their errors in their own ways. */
const serverWebWorkers = env.node && env.webWorkers;

const starts = {
  "no-such-script": serverWebWorkers ? /not (find|found).*no-such-script/ : /load|Cannot find/,
  "throws-at-start": /broken at start/,
  "throws-after-await": /broken after await/,
  "throws-after-expose": /broken after expose/,
};

for (const [name, message] of Object.entries(starts)) {
  test(`a failed start rejects every call: ${name}`, async (t) => {
    // WebKit tells nobody that a module's top-level await has rejected, so only the time-out can.
    const untold = env.engine === "webkit" && name === "throws-after-await";
    const link = t.link(name, untold ? { startTimeout: 300 } : {});
    // A worker that has exposed its functions may still answer a quick call, before the news of its error arrives.
    const pending = name === "throws-after-expose" ? link.call.never() : link.call.add(1, 2);
    await assertEnded(link, pending, untold ? { code: "TIMEOUT" } : { code: "WORKER_FAILED", message });
    if (name !== "throws-after-expose") assert.equal(await assert.rejects(link.ready), await link.closed);
  });
}

test("a worker that never exposes anything times out", async (t) => {
  const link = t.link("silent", { startTimeout: 100 });
  await assertEnded(link, link.call.add(1, 2), { code: "TIMEOUT", message: /expose\(\)/ });
});

test("an exit rejects every call, but answers sent before it arrive", async (t) => {
  const link = t.link("api");
  const answered = [link.call.add(1, 2), link.call.add(3, 4), link.call.text(100_000)];
  const pending = link.call.never();
  link.notify.exit();
  await assertEnded(link, pending, { code: "WORKER_FAILED", message: env.node ? /code 3/ : /closed itself/ });
  assert.same(await Promise.all(answered), [3, 7, "x".repeat(100_000)]);
});

test(
  "an uncaught error ends a Node worker, and is the cause",
  async (t) => {
    const link = t.link("api");
    const pending = link.call.never();
    link.notify.crash();
    await assertEnded(link, pending, { code: "WORKER_FAILED", message: /crashed later/ });
    // Deno's error event has no error, only this line.
    const prefix = serverWebWorkers && env.engine === "deno" ? "Uncaught Error: " : "";
    assert.equal((await link.closed).cause.message, `${prefix}crashed later`);
  },
  { needs: (env) => env.node },
);

test(
  "a browser's worker outlives an uncaught error, and so does its link",
  async (t) => {
    const link = t.link("api");
    await link.call.crash();
    assert.equal(await link.call.echoLater(1, 30), 1);
  },
  { needs: (env) => !env.node },
);

test("close rejects every call, and may be called again", async (t) => {
  const link = t.link("api");
  await link.ready;
  const ended = assertEnded(link, link.call.never(), { code: "CLOSED" });
  await Promise.all([link.close(), link.close(), ended]);
  await link[Symbol.asyncDispose ?? Symbol.for("Symbol.asyncDispose")]();
});

test("close ends a worker that is stuck, or that has not started", async (t) => {
  let started = false;
  const stuck = t.link("api", { expose: { started: () => (started = true) } });
  const silent = t.link("silent");
  const ended = [
    assertEnded(stuck, stuck.call.spinForEver(), { code: "CLOSED" }),
    assertEnded(silent, silent.call.add(1, 2), { code: "CLOSED" }),
  ];
  await until(() => started);
  await Promise.all([stuck.close(), silent.close(), ...ended]);
});

test("notifications sent before close are delivered", async (t) => {
  const { port1, port2 } = new MessageChannel();
  t.defer(() => port1.close());
  let count = 0;
  const receiver = connect(port2, { ...env.options, expose: { count: () => count++ } });
  const link = connect(port1, env.options);
  for (let i = 0; i < 10_000; i++) link.notify.count("some padding to overfill the ring");
  await Promise.all([link.close(), receiver.closed]);
  assert.equal(count, 10_000);
});

test("close waits for the other end's notifications, and loses none if they outlast its patience", async (t) => {
  for (const isSlow of [false, true]) {
    const { port1, port2 } = new MessageChannel();
    t.defer(() => port1.close());
    const seen = [];
    const see = (index) => {
      if (isSlow && index === 1) busyFor(1100);
      seen.push(index);
    };
    const receiver = connect(port2, { ...env.options, expose: { see } });
    const link = connect(port1, env.options);
    const sent = Array.from({ length: isSlow ? 2000 : 3 }, (_, index) => index);
    for (const index of sent) link.notify.see(index);
    await link.close();
    if (isSlow) await receiver.closed;
    assert.same(seen, sent);
  }
});

test("the worker's end can close the link too", async (t) => {
  const link = t.link("api");
  const pending = link.call.never();
  link.notify.closeLink();
  await assertEnded(link, pending, { code: "CLOSED" });
});

const kills = {
  "terminate()": (worker) => worker.terminate(),
  "a terminate() that the link cannot see": (worker) => Object.getPrototypeOf(worker).terminate.call(worker),
};

for (const [name, kill] of Object.entries(kills)) {
  test(`${name} rejects every call`, async (t) => {
    const worker = t.spawn("api");
    const link = connect(worker, env.options);
    await link.ready;
    const pending = link.call.never();
    kill(worker);
    await assertEnded(link, pending, { code: "WORKER_FAILED" });
  });
}

test("the death of the worker that made a port rejects the calls over it", async (t) => {
  const worker = t.spawn("api");
  const port = await connect(worker, env.options).call.offerPort();
  t.defer(() => port.close());
  const link = connect(port, env.options);
  await link.ready;
  const pending = link.call.never();
  worker.terminate();
  const { code } = await assert.rejects(pending);
  assert(["WORKER_FAILED", "CLOSED"].includes(code), code);
});

test("terminate() before the worker has started rejects every call", async (t) => {
  const worker = t.spawn("api");
  const link = connect(worker, env.options);
  const pending = link.call.add(1, 2);
  worker.terminate();
  await assertEnded(link, pending, { code: "WORKER_FAILED" });
});

test(
  "a worker that ended before connect is noticed",
  async (t) => {
    const worker = t.spawn("silent");
    await worker.terminate();
    // Deno's workers show no sign of having ended (test/runtimes/limits.test.js), so only the time-out can tell.
    const untold = env.engine === "deno";
    const link = connect(worker, { ...env.options, ...(untold && { startTimeout: 300 }) });
    await assertEnded(link, link.call.add(1, 2), { code: untold ? "TIMEOUT" : "WORKER_FAILED" });
  },
  { needs: (env) => env.node },
);

test("a peer hears of close even if the ring was too full to carry it", async (t) => {
  const { port1, port2 } = new MessageChannel();
  t.defer(() => port1.close());
  const host = t.link("api");
  await host.call.serve(transfer(port2, [port2]));
  const link = connect(port1, env.options);
  await link.ready;
  link.notify.busyFor(1300);
  for (let i = 0; i < 100; i++) link.notify.busyFor(0, "x".repeat(4000));
  await link.close();
  assert.equal(await host.call.servedUntil(), "CLOSED");
});

test(
  "the start time-out does not blame the worker for this thread's being busy",
  async (t) => {
    const link = t.link("api", { startTimeout: 1500 });
    busyFor(1600);
    assert.equal(await link.call.add(1, 2), 3);
  },
  { needs: (env) => env.node },
);

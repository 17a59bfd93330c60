// What a link keeps in memory: nothing of a settled call, and no more than 1 GiB for a thread that is not reading.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { Worker } from "node:worker_threads";
import { connect, createPool, transfer } from "stretto";
import { createScheduler } from "stretto/scheduler";
import { newFlag, raise } from "../contract/guarantees-kit.js";

setFlagsFromString("--expose-gc");
const gc = runInNewContext("gc");

const spawn = () => new Worker(new URL("worker.js", import.meta.url));

const shutdown = new AbortController();

/** Node keeps the last two kinds alive for as long as they have a listener. */
const SIGNALS = {
  "no signal": () => undefined,
  "a signal of its own": () => new AbortController().signal,
  "a signal that lives on": () => shutdown.signal,
  "AbortSignal.any": () => AbortSignal.any([shutdown.signal, new AbortController().signal]),
  "AbortSignal.timeout": () => AbortSignal.timeout(3_600_000),
};

/** Makes a call that resolves and one that rejects, and gives weak references to all that they touched. */
async function settleCalls(remoteWith, makeSignal) {
  const [signal, argument] = [makeSignal(), { sent: true }];
  const remote = remoteWith({ signal, timeout: 3_600_000 });
  const promise = remote.echo(argument);
  const result = await promise;
  const error = await remote.fail(argument).catch((reason) => reason);
  assert.deepEqual([result, error.message], [argument, "planned"]);
  const touched = { argument, promise, result, error, ...(signal && signal !== shutdown.signal && { signal }) };
  return Object.entries(touched).map(([name, value]) => [name, new WeakRef(value)]);
}

async function assertNothingKept(remoteWith) {
  for (const [kind, makeSignal] of Object.entries(SIGNALS)) {
    const references = [];
    for (let i = 0; i < 10; i++) references.push(...(await settleCalls(remoteWith, makeSignal)));
    // What a WeakRef has touched lives until the end of the task.
    for (let i = 0; i < 2; i++) await sleep(1).then(() => gc());
    const kept = references.filter(([, reference]) => reference.deref()).map(([name]) => name);
    assert.deepEqual(kept, [], `With ${kind}, these are alive: ${kept}`);
  }
}

test("a scheduler's settled job keeps nothing alive", async () => {
  const scheduler = createScheduler();
  const fail = () => Promise.reject(new RangeError("planned"));
  await assertNothingKept((options) => ({
    echo: (value) => scheduler.run((one) => one, [value], options),
    fail: (value) => scheduler.run(fail, [value], options),
  }));
});

const GIB = 2 ** 30;

const copied = (bytes) => {
  const array = new Uint8Array(bytes);
  return () => array;
};

const moved = (bytes) => () => {
  const buffer = new ArrayBuffer(bytes);
  return transfer(buffer, [buffer]);
};

/** Memory that is moved and never written costs nothing, so it makes up most of the gibibyte. */
const LAST_STRETCH = 48 * 2 ** 20;

const LOADS = {
  "small arrays": [30_000, copied],
  "large arrays": [2 ** 20, copied],
  "long strings": [2 ** 20, (bytes) => () => "x".repeat(bytes)],
  "moved buffers": [2 ** 20, moved],
};

for (const transport of ["shared", "message"]) {
  const openers = {
    link: () => connect(spawn(), { transport }),
    pool: () => createPool(spawn, { transport, size: 1 }),
  };
  for (const [kind, open] of Object.entries(openers)) {
    test(`a settled call keeps nothing alive, whatever its signal (${kind}, ${transport})`, async (t) => {
      const to = open();
      t.after(() => to.close());
      await assertNothingKept((options) => to.with(options));
    });
  }

  for (const [name, [size, maker]] of Object.entries(LOADS)) {
    test(`${name} count towards the 1 GiB that may wait (${transport})`, async (t) => {
      const link = openers.link();
      const flag = newFlag();
      t.after(() => link.close());
      await link.ready;
      const held = link.call.hold(flag);
      let bytes = 0;
      const fill = (until, each, make) => {
        for (; bytes < until; bytes += each) link.notify.ignore(make());
      };
      try {
        fill(GIB - LAST_STRETCH, 2 ** 24, moved(2 ** 24));
        assert.throws(() => fill(GIB + LAST_STRETCH, size, maker(size)), { code: "QUEUE_FULL" });
        assert.ok(Math.abs(bytes - GIB) < 2 ** 22, `It refused after ${bytes} bytes.`);
        assert.ok(link.stats().queuedBytes > GIB);
        await assert.rejects(link.call.echo(1), { code: "QUEUE_FULL" });
      } finally {
        raise(flag);
      }
      await held;
      while (link.stats().queuedBytes > GIB / 2) await sleep(2);
      assert.equal(await link.call.echo("room again"), "room again");
    });
  }
}

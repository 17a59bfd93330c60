// What still happens, and what no longer has to, when a thread or a link ends.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { connect, createPool } from "stretto";
import { HOLDS, newFlag, raise } from "../contract/guarantees-kit.js";

const spawn = (workerData) => new Worker(new URL("worker.js", import.meta.url), { workerData });

/** A test that would otherwise wait for ever fails after this long. */
const LIMIT = { timeout: 20_000 };

async function raised(flag) {
  while (Atomics.load(flag, 0) === 0) await sleep(2);
}

/** A link whose worker is to send `count` numbered notifications. `numbers` are those that have come. */
function openCounting(t, transport, count, workerData) {
  const numbers = [];
  let take;
  const allCame = new Promise((resolve) => {
    take = (number) => void (numbers.push(number) === count && resolve());
  });
  const link = connect(spawn(workerData), { transport, expose: { take } });
  link.ref();
  t.after(() => link.close());
  const assertAllCame = () => {
    assert.equal(numbers.length, count);
    assert.ok(numbers.every((number, index) => number === index));
  };
  return { link, allCame, assertAllCame };
}

/** The second is more than all the rings of a link hold. */
const FLOODS = [
  { count: 10_000, length: 10 },
  { count: 150, length: 200_000 },
];

for (const transport of ["shared", "message"]) {
  for (const how of ["exits", "throws", "blocks"]) {
    for (const { count, length } of FLOODS) {
      test(`${count} notifications to a busy thread outlive a sender that ${how} (${transport})`, LIMIT, async (t) => {
        const [sent, release] = [newFlag(), newFlag()];
        const { link, allCame, assertAllCame } = openCounting(t, transport, count, { release });
        await link.ready;
        link.notify.flood(count, length, how, sent);
        Atomics.wait(sent, 0, 0, LIMIT.timeout);
        if (how === "blocks") {
          const answer = link.call.echo("the sender's next turn");
          assert.equal(await Promise.race([allCame, answer]), undefined);
          raise(release);
          await answer;
        } else assert.equal((await link.closed).code, "WORKER_FAILED");
        assertAllCame();
      });
    }

    test(`notifications sent before the handshake outlive a sender that ${how} (${transport})`, LIMIT, async (t) => {
      const release = newFlag();
      const { link, allCame, assertAllCame } = openCounting(t, transport, 500, {
        release,
        atStart: { count: 500, how },
      });
      const first = await Promise.race([allCame, link.closed, link.call.echo("late").catch(() => {})]);
      raise(release);
      assertAllCame();
      assert.notEqual(first, "late");
    });
  }

  for (const how of ["exits", "throws"]) {
    for (const second of ["a port", "17 MiB"]) {
      test(`one with ${second} before the handshake outlives a sender that ${how} (${transport})`, LIMIT, async (t) => {
        for (const isBusy of [false, true]) {
          const sent = newFlag();
          const { link, assertAllCame } = openCounting(t, transport, 3, { atStart: { count: 3, how, second, sent } });
          if (isBusy) assert.ok(HOLDS.blocks(sent) && Atomics.wait(sent, 0, 1, 100));
          await link.closed;
          assertAllCame();
        }
      });
    }

    test(`notifications reach a late connect() though their sender ${how} (${transport})`, LIMIT, async (t) => {
      const connected = newFlag();
      const worker = spawn({ connected, atStart: { count: 3, how } });
      // This is the worker's greeting, which the link therefore misses.
      await new Promise((resolve) => worker.once("message", resolve));
      const numbers = [];
      const link = connect(worker, { transport, expose: { take: (number) => void numbers.push(number) } });
      t.after(() => link.close());
      link.ref();
      raise(connected);
      await link.closed;
      assert.deepEqual(numbers, [0, 1, 2]);
    });
  }

  test(`a time-out does not wait for an early frame that its sender still holds (${transport})`, LIMIT, async (t) => {
    const [sent, release] = [newFlag(), newFlag()];
    const atStart = { count: 3, how: "blocks", second: "a port", sent };
    const { link, allCame, assertAllCame } = openCounting(t, transport, 3, { release, atStart });
    await raised(sent);
    await assert.rejects(link.with({ timeout: 20 }).never(), { code: "TIMEOUT" });
    // The sender is still there to be woken, so it has not given up.
    while (Atomics.notify(release, 0) === 0) assert.equal(await Promise.race([allCame, sleep(2, "held")]), "held");
    await allCame;
    assertAllCame();
  });

  test(`a notification sent before the handshake runs while its sender blocks (${transport})`, async (t) => {
    const link = connect(spawn(), { transport });
    t.after(() => link.close());
    const flag = newFlag();
    link.notify.stick("a clean-up that never ends", flag);
    assert.ok(HOLDS.blocks(flag));
  });
}

// Each of these waits out the second that close() allows, so they do it together.
describe("closing", { concurrency: true }, () => {
  const STUCK = [
    "a loop",
    "a loop of microtasks",
    "Atomics.wait",
    "native code",
    "a notification that never ends",
    "a clean-up that never ends",
  ];
  for (const transport of ["shared", "message"]) {
    for (const how of STUCK) {
      test(`close() resolves though the worker is stuck in ${how} (${transport})`, LIMIT, async (t) => {
        const folder = mkdtempSync(join(tmpdir(), "stretto-stuck-"));
        t.after(() => rmSync(folder, { recursive: true }));
        const link = connect(spawn(), { transport });
        const flag = newFlag();
        link.notify.stick(how, flag, folder);
        await raised(flag);
        const pending = assert.rejects(link.call.never(), { code: "CLOSED" });
        await link.close();
        await pending;
      });
    }
  }
});

for (const transport of ["shared", "message"]) {
  for (const method of ["cleanUpInThen", "cleanUpAfterAwait"]) {
    describe(`${method} (${transport})`, { concurrency: true }, () => {
      const ends = {
        "link.close()": [() => connect(spawn(), { transport }), (link) => link.close()],
        "pool.close()": [() => createPool(spawn, { transport, size: 1 }), (pool) => pool.close()],
        "an idle worker's retirement": [
          () => createPool(spawn, { transport, size: 1, minSize: 0, idleTimeout: 1 }),
          async (pool) => {
            while (pool.stats().workers > 0) await sleep(2);
            await pool.close();
          },
        ],
      };
      for (const [name, [open, end]] of Object.entries(ends)) {
        test(`${name} lets the worker's clean-up finish (${method}, ${transport})`, LIMIT, async () => {
          const flag = newFlag();
          const to = open();
          await to.call[method](flag);
          await end(to);
          assert.equal(Atomics.load(flag, 0), 1);
        });
      }
    });
  }
}

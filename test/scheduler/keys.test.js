import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setUp, watch } from "./fake-host.js";

test("jobs with one key run one at a time, in order, while others preempt them", async () => {
  const { host, scheduler, log, start } = setUp();
  start("a", 3, { key: "k" });
  start("b", 2, { key: "k", deadline: 1 });
  start("c", 1, { key: "k", priority: 9 });
  scheduler.after(1, () => start("u", 1, { deadline: 1, key: "other" }));
  await host.run();
  assert.equal(log.join(""), "auaabbc");
});

test("a job keeps its key while it waits, and frees it however it ends", async () => {
  const { host, scheduler, log, start, work } = setUp();
  const key = {};
  scheduler.run(
    function* () {
      yield host.sleep(5);
      log.push("a");
    },
    [],
    { key },
  );
  const thrown = watch(
    host,
    scheduler.run(
      () => {
        throw new RangeError();
      },
      [],
      { key },
    ),
  );
  const aborted = watch(
    host,
    scheduler.run(
      function* () {
        try {
          yield* work("b", 99);
        } finally {
          yield* work("f", 2);
        }
      },
      [],
      { key, timeout: 7 },
    ),
  );
  start("c", 1, { key });
  await host.run();
  assert.deepEqual([log.join(""), thrown.error.name, aborted.error.code], ["abbffc", "RangeError", "TIMEOUT"]);
});

test("a job that waits for its key times out, is aborted and is closed like any other", async () => {
  const { host, scheduler, log, start } = setUp();
  const controller = new AbortController();
  start("a", 5, { key: 1 });
  const outcomes = [{ timeout: 2 }, { signal: controller.signal }].map((more) =>
    watch(host, start("x", 1, { key: 1, ...more })),
  );
  start("b", 1, { key: 1 });
  controller.abort("enough");
  await host.run();
  assert.deepEqual([log.join(""), outcomes[0].error.code, outcomes[1].error], ["aaaaab", "TIMEOUT", "enough"]);

  const closed = [1, 2, 3].map(() => watch(host, start("x", 1, { key: 1 })));
  await Promise.all([scheduler.close(), host.run()]);
  assert.deepEqual([log.join(""), closed.map(({ error }) => error.code)], ["aaaaab", Array(3).fill("CLOSED")]);
});

describe("a job that is submitted inside a turn", () => {
  test("with the same key runs in that turn, one at a time, and keeps the others out until it ends", async () => {
    const { host, scheduler, log, start } = setUp();
    scheduler.run(
      function* () {
        yield Promise.all([start("b", 2, { key: "k" }), start("c", 2, { key: "k" })]);
        start("d", 2, { key: "k" });
      },
      [],
      { key: "k" },
    );
    start("z", 1, { key: "k" });
    await host.run();
    assert.equal(log.join(""), "bbccddz");
  });

  test("does so by way of a job with another key, or none", async () => {
    for (const key of ["other", undefined]) {
      const { host, scheduler, start } = setUp();
      const between = () => start("inner", 1, { key: "k" });
      const outcome = watch(
        host,
        scheduler.run(() => scheduler.run(between, [], { key }), [], { key: "k" }),
      );
      await host.run();
      assert.equal(outcome.value, "inner");
    }
  });

  test("does not inherit the key", async () => {
    const { host, scheduler, log, start } = setUp();
    scheduler.run(() => void start("a", 3), [], { key: "k" });
    start("b", 3, { key: "k" });
    await host.run();
    assert.equal(log.join(""), "ababab");
  });

  test("waits like any other once that turn has ended", async () => {
    const { host, scheduler, log, start } = setUp();
    function* later() {
      yield host.sleep(1);
      start("late", 1, { key: "k" });
    }
    scheduler.run(() => void scheduler.run(later), [], { key: "k" });
    start("b", 4, { key: "k" });
    await host.run();
    assert.equal(log.join(""), "bbbblate");
  });
});

test("a key must be something that can be told from others", async () => {
  await assert.rejects(
    setUp().scheduler.run(() => {}, [], { key: null }),
    { code: "BAD_OPTION", message: /^key must be/ },
  );
});

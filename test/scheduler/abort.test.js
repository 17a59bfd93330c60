import assert from "node:assert/strict";
import { test } from "node:test";
import { currentJob } from "stretto/scheduler";
import { setUp, watch } from "./fake-host.js";

/** A job that does `body` inside try, catch and finally. */
function* guarded(log, body, cleanUp = () => []) {
  try {
    yield* body();
    log.push("end");
  } catch {
    log.push("catch");
  } finally {
    log.push("finally");
    yield* cleanUp();
  }
}

/** For each stage, how to get a job there by 2 ms, and what it has logged once stopped. */
const STAGES = {
  queued: [({ work, start }) => start("", 20, { deadline: 1 }) && (() => work("a", 9)), ""],
  preempted: [
    ({ work }) =>
      () =>
        work("a", 9),
    "aafinally",
  ],
  "preempted behind urgent work": [
    ({ scheduler, work, start }) => scheduler.after(1, () => start("", 20, { deadline: 1 })) && (() => work("a", 9)),
    "afinally",
  ],
  "waiting for a promise that resolves later": [({ host }) => waitFor(() => host.sleep(9)), "finally"],
  "waiting for a promise that rejects later": [
    ({ host }) => waitFor(() => host.sleep(9).then(() => Promise.reject(new Error("late")))),
    "finally",
  ],
  "woken and not yet resumed": [
    ({ host, scheduler, start }) =>
      scheduler.after(0.5, () => start("", 20, { deadline: 1 })) && waitFor(() => host.sleep(1)),
    "finally",
  ],
};

function waitFor(promise) {
  return function* () {
    yield promise();
  };
}

/** For each cause, the code that it rejects with, and the options that have it strike at 2 ms. */
const CAUSES = {
  "a signal": [
    "MINE",
    (scheduler) => {
      const controller = new AbortController();
      scheduler.after(2, () => controller.abort({ code: "MINE" }));
      return { signal: controller.signal };
    },
  ],
  "a time-out": ["TIMEOUT", () => ({ timeout: 2 })],
  "a firm deadline": ["DEADLINE_MISSED", () => ({ deadline: 2, onMiss: "drop" })],
  close: ["CLOSED", (scheduler) => void scheduler.after(2, scheduler.close)],
};

for (const [stage, [prepare, expected]] of Object.entries(STAGES)) {
  for (const [cause, [code, optionsOf]] of Object.entries(CAUSES)) {
    test(`${cause} stops a job that is ${stage}`, async () => {
      const kit = setUp({ round: 1, policy: "fp" });
      const { host, scheduler, log } = kit;
      const options = { ...optionsOf(scheduler), priority: -1 };
      const outcome = watch(host, scheduler.run(guarded, [log, prepare(kit)], options));
      await host.run();
      assert.deepEqual([log.join(""), outcome.error.code], [expected, code]);
      assert.ok(outcome.at <= 3.5, `It rejected at ${outcome.at}.`);
      assert.equal(scheduler.stats().pending, 0);
    });
  }
}

test("a job whose signal is already aborted never starts", async () => {
  const { host, log, start } = setUp();
  await assert.rejects(start("a", 1, { signal: AbortSignal.abort("no"), timeout: 5 }), (reason) => reason === "no");
  assert.deepEqual([host.step(), log], [false, []]);
});

test("an abort after the end changes nothing", async () => {
  const { host, scheduler, start } = setUp();
  const controller = new AbortController();
  const result = start("a", 2, { signal: controller.signal, timeout: 50 });
  await host.run();
  controller.abort();
  assert.deepEqual([await result, host.time, host.step(), scheduler.stats().failed], ["a", 2, false, 0]);
});

test("a job that aborts itself stops at its next point, of any kind", async () => {
  for (const point of [undefined, new Promise(() => {})]) {
    const { host, scheduler, log } = setUp();
    const controller = new AbortController();
    function* body() {
      controller.abort("self");
      log.push("on");
      yield point;
    }
    const outcome = watch(host, scheduler.run(guarded, [log, body], { signal: controller.signal, budget: 1000 }));
    await host.run();
    assert.deepEqual([log, outcome.error], [["on", "finally"], "self"]);
  }
});

test("a finally that yields runs to its end before the job rejects, but holds up no urgent job", async () => {
  const { host, scheduler, log, start, work } = setUp();
  const args = [log, () => work("a", 9), () => work("f", 4)];
  const outcome = watch(host, scheduler.run(guarded, args, { timeout: 1 }));
  scheduler.after(2, () => start("u", 2, { deadline: 5 }));
  await host.run();
  assert.deepEqual([log.join(" "), outcome.error.code, outcome.at], ["a finally f u u f f f", "TIMEOUT", 7]);
});

test("a finally that awaits goes on after the rejection, and the old promise does not wake it", async () => {
  for (const settlesAt of [1, 2, 3, 4, 6, 20]) {
    const { host, scheduler, log, work } = setUp({ round: 1 });
    function* cleanUp() {
      yield* work("f", 3);
      log.push(yield host.sleep(5, "new"));
      log.push(yield);
    }
    const body = waitFor(() => host.sleep(settlesAt + 0.5, "old"));
    const outcome = watch(host, scheduler.run(guarded, [log, body, cleanUp], { timeout: 1 }));
    await host.run();
    assert.deepEqual(log, ["finally", "f", "f", "f", "new", undefined]);
    assert.deepEqual([outcome.error.code, outcome.at, scheduler.stats().failed], ["TIMEOUT", 4, 1]);
  }
});

test("a finally that throws or returns does not replace the reason", async () => {
  const { host, scheduler, log, work } = setUp();
  function* returns() {
    try {
      yield* work("a", 9);
    } finally {
      // biome-ignore lint/correctness/noUnsafeFinally: that is the case under test
      return 1;
    }
  }
  const outcomes = [
    scheduler.run(returns, [], { timeout: 3 }),
    scheduler.run(guarded, [log, () => work("a", 9), assert.fail], { timeout: 3 }),
  ].map((promise) => watch(host, promise));
  await host.run();
  for (const { error } of outcomes) assert.equal(error.code, "TIMEOUT");
});

test("throwIfAborted stops a generator that yield* would carry past a finally that yields", async () => {
  const { host, scheduler, log, work } = setUp();
  function* body() {
    yield* guarded(
      log,
      () => work("a", 9),
      () => work("f", 2),
    );
    currentJob().throwIfAborted();
    log.push("on");
  }
  const outcome = watch(host, scheduler.run(body, [], { timeout: 1 }));
  await host.run();
  assert.deepEqual([log.join(" "), outcome.error.code], ["a finally f f", "TIMEOUT"]);
});

test("an unmarked async job rejects at once, hears of it by its signal, and may fail later unnoticed", async () => {
  const { host, scheduler, log } = setUp();
  async function body() {
    const { signal } = currentJob();
    await host.sleep(9);
    log.push(signal.reason.code);
    throw new Error("late");
  }
  const outcome = watch(host, scheduler.run(body, [], { timeout: 2 }));
  await host.run();
  assert.deepEqual([outcome.error.code, outcome.at, log], ["TIMEOUT", 2, ["TIMEOUT"]]);
});

test("a job that is never preempted sees its time-out, and its late result is dropped", async () => {
  const { host, scheduler } = setUp();
  function polls() {
    while (!currentJob().aborted && host.time < 100) host.spend(1);
  }
  const polled = watch(host, scheduler.run(polls, [], { timeout: 3 }));
  await host.run();
  assert.deepEqual([polled.error.code, polled.at], ["TIMEOUT", 4]);
  assert.match(polled.error.message, /"polls" timed out/);

  const [exact, late] = [3, 1].map((ms) =>
    watch(host, scheduler.run(host.spend, [ms], { deadline: 3, onMiss: "drop" })),
  );
  await host.run();
  assert.deepEqual([exact.error, late.error.code], [undefined, "DEADLINE_MISSED"]);
  const overdue = watch(host, scheduler.run(host.spend, [4], { deadline: 3, onMiss: "drop" }));
  await host.run();
  assert.equal(overdue.error.code, "DEADLINE_MISSED");
});

test("an expired job does not start, even if a round ends before its alarm's turn", async () => {
  const { host, scheduler, log, start } = setUp();
  scheduler.after(0, () => host.spend(10));
  const outcome = watch(host, start("a", 1, { timeout: 1 }));
  await host.run();
  assert.deepEqual([log, outcome.error.code], [[], "TIMEOUT"]);
});

test("an abort reaches submitted jobs, unless they have their own signal, and none is left unhandled", async () => {
  const { host, scheduler, log, start } = setUp({ policy: "fp" });
  function* parent() {
    start("c", 50, { priority: -1 });
    start("o", 2, { priority: -2, signal: new AbortController().signal });
    yield host.sleep(50);
  }
  const outcome = watch(host, scheduler.run(parent, [], { timeout: 3 }));
  await host.run();
  assert.deepEqual([log.join(""), outcome.error.code], ["cccoo", "TIMEOUT"]);
});

test("an inherited signal still works after the jobs that passed it on have returned", async () => {
  const { host, scheduler, log, start } = setUp();
  const controller = new AbortController();
  const relay = (depth) => void (depth > 0 ? scheduler.run(relay, [depth - 1]) : start("c", 50));
  scheduler.run(relay, [3], { signal: controller.signal });
  scheduler.after(3, () => controller.abort());
  await host.run();
  assert.deepEqual([log.join(""), scheduler.stats().failed], ["ccc", 1]);
});

test("under overload, soft deadlines make nearly every job late, and firm ones do not", async () => {
  const onTime = {};
  for (const onMiss of ["run", "drop"]) {
    const { host, scheduler, start } = setUp();
    // Each 10 ms brings 2 ms of light work, and each 20 ms brings 30 of heavy work.
    const jobs = [];
    const release = (name, steps, period, at) => jobs.push(start(name, steps, { deadlineAt: at + period, onMiss }));
    for (let at = 0; at < 1000; at += 10) scheduler.after(at, () => release("light", 2, 10, at));
    for (let at = 5; at < 1000; at += 20) scheduler.after(at, () => release("heavy", 30, 20, at));
    while (host.step());
    const results = await Promise.allSettled(jobs);
    const { missedDeadlines, failed } = scheduler.stats();
    assert.equal(failed, onMiss === "run" ? 0 : missedDeadlines);
    assert.equal(results.filter(({ reason }) => reason?.code === "DEADLINE_MISSED").length, failed);
    onTime[onMiss] = jobs.length - missedDeadlines;
  }
  assert.ok(onTime.run <= 3, `${onTime.run} on time`);
  assert.equal(onTime.drop, 100);
});

test("close ends alarms and jobs, leaves nothing unhandled, and refuses more", async () => {
  const { host, scheduler, log, start, work } = setUp();
  const alarm = scheduler.every(50, () => log.push("alarm"));
  scheduler.run(guarded, [log, () => work("a", 50), () => work("f", 2)], { timeout: 99 });
  scheduler.run(() => new Promise(() => {}), [], { priority: 1 });
  start("never", 1, { priority: -1 });
  await host.run(0);
  const closed = scheduler.close();
  assert.equal(scheduler.close(), closed);
  closed.then(() => log.push("closed"));
  await host.run();
  alarm.cancel();
  assert.deepEqual([log.join(" "), host.timers.size], ["a finally f f closed", 0]);
  await assert.rejects(start("b", 1), { code: "CLOSED" });
  assert.throws(() => scheduler.after(1, () => {}), { code: "CLOSED" });
});

const CLOSERS = {
  "an idle scheduler": (close) => close(),
  "a queue that has not started": (close, { start }) => start("a", 9) && close(),
  "a plain job": (close, { scheduler }) => scheduler.run(close),
  "a critical section": (close, { scheduler }) => scheduler.run(() => scheduler.critical(waitFor(close))),
  "a periodic alarm": (close, { scheduler }) => scheduler.every(1, close),
  onOverrun(close, { scheduler, host }) {
    scheduler.onOverrun = close;
    scheduler.run(waitFor(() => host.spend(9)));
  },
  "a listener of the abort that close causes"(close, { scheduler, work }) {
    scheduler.run(function* () {
      currentJob().signal.addEventListener("abort", close);
      yield* work("a", 9);
    });
    scheduler.after(1, close);
  },
};

for (const [where, arrange] of Object.entries(CLOSERS)) {
  test(`close resolves from ${where}`, async () => {
    const kit = setUp();
    const { host, scheduler } = kit;
    const closings = [];
    arrange(() => void closings.push(watch(host, scheduler.close())), kit);
    await host.run();
    assert.ok(closings.length > 0 && closings.every((outcome) => "value" in outcome));
    assert.deepEqual([scheduler.stats().pending, scheduler.stats().completed, host.uncaught], [0, 0, []]);
  });
}

for (const [how, code] of [
  ["signal", "ABORT"],
  ["timeout", "TIMEOUT"],
  ["close", "CLOSED"],
]) {
  test(`10,000 nested jobs end by a ${how}`, async () => {
    const { host, scheduler } = setUp({ round: 1000 });
    const controller = new AbortController();
    let cleanedUp = 0;
    function* nest(left) {
      try {
        yield left > 1 ? scheduler.run(nest, [left - 1]) : new Promise(() => {});
      } finally {
        cleanedUp++;
      }
    }
    const outcome = watch(host, scheduler.run(nest, [10_000], { signal: controller.signal, timeout: 2 }));
    if (how !== "timeout") host.timer(() => (how === "close" ? scheduler.close() : controller.abort({ code })), 1);
    await host.run();
    assert.deepEqual([outcome.error.code, cleanedUp, scheduler.stats().pending, host.uncaught], [code, 10_000, 0, []]);
  });
}

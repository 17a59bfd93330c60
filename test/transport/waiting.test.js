// Spinner and Pump, on a fake clock and a fake source.
import assert from "node:assert/strict";
import os from "node:os";
import { afterEach, beforeEach, mock, test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { IN_OWN_TASK, IN_TASK, ON_STACK, threadPump } from "../../dist/transport/pump.js";
import { Spinner } from "../../dist/transport/spinner.js";

/** How long the polls between two looks at the clock take (ms). */
const LOOK = 0.01;

const pump = threadPump();
let clock = 0;
let cores;

beforeEach(() => {
  clock += 1000;
  cores = 4;
  performance.now = () => clock;
  mock.method(os, "availableParallelism", () => cores);
});

afterEach(() => {
  delete performance.now;
  mock.restoreAll();
});

/** One wait in which nothing comes. Returns the ms that it spun for. */
function miss(spinner) {
  const start = clock;
  while (spinner.goesOn(clock)) clock += LOOK;
  return clock - start;
}

/** One wait that is answered after `ms`, with no look at the clock in between. Returns whether it spun. */
function hit(spinner, ms = 0) {
  const spun = spinner.goesOn(clock);
  clock += ms;
  if (spun) spinner.arrived(clock);
  return spun;
}

const count = (times, action) => Array.from({ length: times }, action).filter(Boolean).length;

test("each mode spins for its window, and one core not at all", () => {
  assert.equal(miss(new Spinner("park")), 0);
  const auto = miss(new Spinner("auto"));
  assert.ok(auto > 0.05 && auto < 1, `${auto} ms`);
  assert.ok(Math.abs(miss(new Spinner("spin")) - 50) < 1);
  cores = 1;
  assert.equal(miss(new Spinner("auto")), 0);
});

test("a spin ends on a frozen clock", () => {
  const spinner = new Spinner("auto");
  let looks = 0;
  while (looks < 100_000 && spinner.goesOn(clock)) looks++;
  assert.ok(looks > 0 && looks < 10_000, `${looks} looks`);
});

test("a spinner backs off where spinning does not pay, and recovers where it does", () => {
  const spinner = new Spinner("auto");
  const spins = count(2000, () => miss(spinner));
  assert.ok(spins > 3 && spins < 50, `${spins} spins`);
  count(300, () => hit(spinner));
  assert.equal(
    count(100, () => hit(spinner)),
    100,
  );
  miss(spinner);
  assert.ok(hit(spinner), "one miss does not stop it");
});

test("an arrival after the thread lost its core counts as a miss", () => {
  const spinner = new Spinner("auto");
  assert.ok(count(2000, () => hit(spinner, 4)) < 50);
});

test('"spin" never backs off', () => {
  const spinner = new Spinner("spin");
  assert.equal(
    count(10, () => miss(spinner)),
    10,
  );
});

/** A source with `work` frames left, each of which takes `cost` ms. */
function fakeSource(mode, overrides) {
  const source = {
    isAwake: false,
    spinner: new Spinner(mode),
    work: 0,
    cost: 0,
    emptyPolls: 0,
    log: [],
    poll() {
      if (source.work > 0) return true;
      source.emptyPolls++;
      clock += LOOK;
      return false;
    },
    deliver() {
      source.work--;
      clock += source.cost;
    },
    inbox: { hasNews: () => source.work > 0, unpark: () => source.log.push("unpark") },
    isWorthSpinning: () => true,
    park: () => source.work === 0 && source.log.push("park") > 0,
    ...overrides,
  };
  return source;
}

async function parked(...sources) {
  for (let turns = 0; sources.some((source) => source.isAwake); turns++) {
    assert.ok(turns < 1000, "the pump never rests");
    await setImmediate();
  }
}

/** Wakes the pump for each source, and waits until it has parked them all. */
async function drain(...sources) {
  for (const source of sources) pump.wake(source, ON_STACK);
  await parked(...sources);
}

test("a woken pump does all the work, and parks once", async () => {
  const source = fakeSource("park", { work: 100 });
  await drain(source, source);
  assert.deepEqual([source.work, source.log], [0, ["unpark", "park"]]);
  assert.ok(source.emptyPolls <= 1, `${source.emptyPolls} polls`);
});

test("a pump delivers at once at the start of a task, and never on the stack of other code", async () => {
  const left = {};
  for (const [name, place] of Object.entries({ ON_STACK, IN_TASK, IN_OWN_TASK })) {
    const source = fakeSource("park", { work: 2 });
    pump.wake(source, place);
    left[name] = source.work;
    await parked(source);
  }
  assert.deepEqual(left, { ON_STACK: 2, IN_TASK: 1, IN_OWN_TASK: 1 });
});

test("each step waits for the microtasks of the last, and deferred work comes before the next frame", async () => {
  const log = [];
  const source = fakeSource("park", {
    work: 2,
    async deliver() {
      const n = source.work--;
      log.push(`start ${n}`);
      pump.defer(() => log.push(`deferred ${n}`));
      for (let i = 0; i < 20; i++) await undefined;
      log.push(`end ${n}`);
    },
  });
  pump.wake(source, ON_STACK);
  await parked(source);
  assert.deepEqual(log, ["start 2", "end 2", "deferred 2", "start 1", "end 1", "deferred 1"]);
});

test("sources take turns", async () => {
  let order = "";
  const sources = ["a", "b"].map((name) =>
    fakeSource("park", {
      work: 3,
      deliver() {
        this.work--;
        order += name;
      },
    }),
  );
  await drain(...sources);
  assert.match(order, /^(ababab|bababa)$/);
});

test("work that comes while the pump parks is done", async () => {
  let late = 1;
  const source = fakeSource("park", {
    park() {
      source.work = late;
      return late-- === 0;
    },
  });
  await drain(source);
  assert.deepEqual([late, source.work, source.log], [-1, 0, ["unpark", "unpark"]]);
});

test("a spinning pump catches an answer without parking", async () => {
  const source = fakeSource("auto");
  const { poll } = source;
  let caught;
  source.poll = () => {
    if (source.emptyPolls === 5 && !caught) {
      source.work = 1;
      caught = [...source.log];
    }
    return poll();
  };
  await drain(source);
  assert.deepEqual([caught, source.work, source.log], [["unpark"], 0, ["unpark", "park"]]);
});

test("a pump does not spin for a source that expects nothing", async () => {
  const source = fakeSource("spin", { isWorthSpinning: () => false });
  await drain(source);
  assert.ok(source.emptyPolls <= 1, `${source.emptyPolls} polls`);
});

test("a pump stops polling for answers that come late", async () => {
  const source = fakeSource("auto");
  let spins = 0;
  for (let i = 0; i < 500; i++) {
    source.emptyPolls = 0;
    await drain(source);
    if (source.emptyPolls > 1) spins++;
  }
  assert.ok(spins > 0 && spins < 25, `${spins} spins`);
});

for (const [name, cost, most] of [
  ["slow steps", 1, 4],
  ["quick steps", 0.001, 2100],
  ["a frozen clock", 0, 20_000],
]) {
  test(`endless work gives the event loop its turns, with ${name}`, async () => {
    const source = fakeSource("park", { work: 10 * most, cost });
    pump.wake(source, ON_STACK);
    for (let turn = 0; turn < 5; turn++) {
      const before = source.work;
      await setImmediate();
      const steps = before - source.work;
      assert.ok(steps > 0 && steps <= most, `${steps} steps in one turn`);
    }
    await parked(source);
    assert.equal(source.work, 0);
  });
}

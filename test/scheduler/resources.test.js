import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { setUp, watch } from "./fake-host.js";

test("nested critical sections keep other jobs out until the outer ends, but not alarms or turns", async () => {
  const { host, scheduler, log, start, work } = setUp({ round: 2 });
  const { critical } = scheduler;
  const result = scheduler.run(function* () {
    const inner = yield* critical(function* () {
      const name = yield* critical(() => work("i", 3));
      yield;
      yield* work("o", 2);
      return name;
    });
    yield;
    log.push("a");
    return inner;
  });
  scheduler.after(1, () => log.push("!") && start("u", 1, { deadline: 1, priority: Infinity }));
  await host.run();
  assert.equal(log.join(""), "i!iiooua");
  assert.ok(host.turns >= 3);
  assert.equal(await result, "i");
});

test("outside a job, a section is a plain call", () => {
  const { scheduler, work } = setUp();
  const { use } = scheduler.resource({ ceiling: 1 });
  assert.equal(
    scheduler.critical(() => use(() => use(() => 7))),
    7,
  );
  assert.equal([...use(() => work("a", 3))].length, 2);
});

test("only jobs above the ceiling preempt a holder", async () => {
  const { host, scheduler, log, start, work } = setUp({ policy: "fp" });
  const resource = scheduler.resource({ ceiling: 2 });
  scheduler.run(function* () {
    yield* resource.use(() => work("L", 4));
    yield;
    log.push("l");
  });
  scheduler.after(1, () => [1, 2, 3].map((priority) => start(String(priority), 1, { priority })));
  await host.run();
  assert.equal(log.join(""), "L3LLL21l");
});

test("sections that follow each other let a waiting job in between them", async () => {
  const { host, scheduler, log, start, work } = setUp();
  scheduler.run(function* () {
    for (const name of "abc") yield* scheduler.critical(() => work(name, 2));
  });
  scheduler.after(1, () => start("u", 1, { deadline: 1 }));
  await host.run();
  assert.equal(log.join(""), "aaubbcc");
});

test("a job above the ceiling is refused, and so is code outside jobs while a job holds the resource", async () => {
  const { host, scheduler, work } = setUp();
  const { use } = scheduler.resource({ ceiling: 1 });
  const high = watch(host, scheduler.run(use, [() => {}], { priority: 2, name: "high" }));
  scheduler.run(() => use(() => work("a", 3)));
  scheduler.after(1, () => use(() => {}));
  await host.run();
  assert.match(`${high.error.code} ${high.error.message}`, /^BAD_OPTION "high".*ceiling/);
  assert.deepEqual(
    host.uncaught.map(({ code }) => code),
    ["DEADLOCK"],
  );
});

const WAYS_OUT = {
  "yields a promise": [
    "UNSUPPORTED",
    (use) =>
      use(function* () {
        yield Promise.resolve();
      }),
  ],
  "is an async function": ["UNSUPPORTED", (use) => use(() => Promise.reject(new Error("late")))],
  throws: [
    "MINE",
    (use, { work }) =>
      use(function* () {
        yield* work("h", 3);
        throw { code: "MINE" };
      }),
  ],
  "times out": ["TIMEOUT", (use, { work }) => use(() => work("h", 100))],
  "is abandoned": [undefined, (use, { work }) => void use(() => work("h", 3)).next()],
  "is abandoned inside another": [
    undefined,
    (use, { work, scheduler }) =>
      scheduler.critical(function* () {
        use(() => work("h", 3)).next();
        yield;
      }),
  ],
};

for (const [how, [code, body]] of Object.entries(WAYS_OUT)) {
  test(`a section that ${how} frees its resource`, async () => {
    const kit = setUp();
    const { host, scheduler, work } = kit;
    const { use } = scheduler.resource({ ceiling: 0 });
    const holder = watch(host, scheduler.run(body, [use, kit], { timeout: 10, deadline: 50 }));
    const next = watch(
      host,
      scheduler.run(() => use(() => work("n", 2))),
    );
    await host.run();
    assert.deepEqual([holder.error?.code, "at" in holder, next.value], [code, true, "n"]);
    assert.equal(
      use(() => 1),
      1,
    );
  });
}

test("a time-out takes effect when the outermost section has ended", async () => {
  const { host, scheduler, log, start, work } = setUp();
  const { use } = scheduler.resource({ ceiling: 0 });
  function* inner() {
    try {
      yield* work("h", 4);
    } finally {
      yield* work("f", 3);
    }
  }
  function* body() {
    try {
      yield* scheduler.critical(function* () {
        yield* use(inner);
        yield* work("i", 2);
      });
      yield;
      log.push("after the outer section");
    } catch {
      log.push("catch");
    } finally {
      yield* use(() => work("g", 2));
      log.push(".");
    }
  }
  const holder = watch(host, scheduler.run(body, [], { timeout: 2 }));
  scheduler.after(1, () => start("u", 1, { deadline: 1 }));
  await host.run();
  assert.deepEqual([log.join(""), holder.error.code], ["hhhhfffiigg.u", "TIMEOUT"]);
});

const RESOURCES = 3;
const section = fc.record({
  resources: fc.uniqueArray(fc.nat(RESOURCES - 1), { maxLength: RESOURCES }),
  steps: fc.integer({ min: 1, max: 4 }),
});
const job = fc.record({
  release: fc.nat(25),
  priority: fc.nat(4),
  deadline: fc.nat(40),
  sections: fc.array(section, { minLength: 1, maxLength: 4 }),
});

/** Runs jobs that nest resources in any order. Gives, for each, the sections of less urgent jobs that delayed it. */
function contend(policy, jobs) {
  const { host, scheduler } = setUp({ policy });
  const resources = Array.from({ length: RESOURCES }, (_, id) => {
    const users = jobs.filter(({ sections }) => sections.some((each) => each.resources.includes(id)));
    return scheduler.resource({ ceiling: Math.max(0, ...users.map(({ priority }) => priority)) });
  });
  const owners = new Set();
  const delays = new Map();
  const pending = new Set();
  function* nest(self, each, [id, ...rest]) {
    if (id !== undefined) {
      return yield* resources[id].use(function* () {
        assert.ok(!owners.has(id), "Two jobs hold one resource.");
        owners.add(id);
        yield* nest(self, each, rest);
        owners.delete(id);
      });
    }
    for (let step = 0; step < each.steps; step++) {
      yield;
      for (const other of pending) if (other.priority > self.priority) delays.get(other).add(each);
      host.spend(1);
    }
  }
  function* body(self) {
    for (const each of self.sections) yield* nest(self, each, each.resources);
    pending.delete(self);
  }
  for (const self of jobs) {
    scheduler.after(self.release, () => {
      pending.add(self);
      delays.set(self, new Set());
      scheduler.run(body, [self], { priority: self.priority, deadline: self.deadline });
    });
  }
  while (host.step());
  assert.equal(scheduler.stats().completed, jobs.length);
  return [...delays.values()].map((set) => [...set]);
}

test("resources exclude and never deadlock; by priority, one less urgent section delays a job at most", () => {
  let delayed = 0;
  const property = fc.property(fc.array(job, { minLength: 2, maxLength: 8 }), (jobs) => {
    contend("edf", jobs);
    contend("fifo", jobs);
    for (const sections of contend("fp", jobs)) {
      assert.ok(sections.length <= 1 && sections.every(({ resources }) => resources.length > 0));
      delayed += sections.length;
    }
  });
  fc.assert(property, { seed: 1991, numRuns: 300 });
  assert.ok(delayed > 30, "The cases must contend.");
});

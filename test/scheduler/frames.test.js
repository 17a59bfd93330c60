// The protocol of machine.ts, with functions written by hand as the compiler would write them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { machine } from "../../dist/scheduler/machine.js";
import { setUp, watch } from "./fake-host.js";

/** Makes a "compiled" function of a generator function, which yields only to suspend. */
function compiled(body) {
  const fn = (...args) => {
    assert.equal(machine.callee, fn);
    machine.callee = null;
    return machine.run(body(...args));
  };
  return fn;
}

function* call(fn, ...args) {
  machine.callee = fn;
  const result = fn(...args);
  return machine.signal && machine.unwinds(result) ? yield : result;
}

const workOn = ({ host, log }, name, steps) =>
  compiled(function* () {
    for (let step = 0; step < steps; step++) {
      machine.budget -= 32;
      if (step > 0 && machine.budget <= 0 && machine.tick()) yield;
      log.push(name);
      host.spend(1);
    }
    return name;
  });

test("the chain holds through sections, and a waiting job gets in between two", async () => {
  const kit = setUp();
  const { host, scheduler, log, start } = kit;
  const result = scheduler.run(
    compiled(function* () {
      const first = yield* call(scheduler.critical, workOn(kit, "a", 3));
      return first + (yield* call(scheduler.critical, workOn(kit, "b", 3)));
    }),
  );
  scheduler.after(1, () => log.push("!") && start("u", 1, { deadline: 1 }));
  await host.run();
  assert.deepEqual([log.join(""), await result], ["a!aaubbb", "ab"]);
});

test("an abort waits for a section, then unwinds every frame, innermost first", async () => {
  const kit = setUp();
  const { host, scheduler, log } = kit;
  const { use } = scheduler.resource({ ceiling: 0 });
  const nest = compiled(function* (depth) {
    try {
      yield* depth > 0 ? call(nest, depth - 1) : call(use, workOn(kit, "a", 5));
    } catch {
      log.push("catch");
    } finally {
      log.push(use(() => depth));
    }
  });
  const outcome = watch(host, scheduler.run(nest, [2], { timeout: 2 }));
  await host.run();
  assert.deepEqual([log.join(""), outcome.error.code], ["aaaaa012", "TIMEOUT"]);
});

test("an async function that a job starts outlives it, at its urgency, until close", async () => {
  const { host, scheduler, log, start } = setUp({ round: 1 });
  function* body() {
    try {
      log.push(yield host.sleep(2, "!"));
      yield host.sleep(99);
    } finally {
      log.push(".");
    }
  }
  const spawns = () => {
    machine.callee = null;
    machine.unwinds(machine.driver.spawn(body()));
    return "returned";
  };
  const outcome = watch(host, scheduler.run(spawns, [], { deadline: 50 }));
  start("a", 4);
  scheduler.after(9, scheduler.close);
  await host.run();
  assert.deepEqual([log.join(""), outcome.value], ["aa!aa.", "returned"]);
});

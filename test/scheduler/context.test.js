import assert from "node:assert/strict";
import { AsyncLocalStorage } from "node:async_hooks";
import { test } from "node:test";
import { createScheduler } from "stretto/scheduler";

const storage = new AsyncLocalStorage();

test("each slice of a job runs in the context that submitted it", async () => {
  const scheduler = createScheduler({ slice: 0 });
  function* look() {
    const seen = [storage.getStore()];
    yield;
    seen.push(storage.getStore());
    yield new Promise(setImmediate);
    return [...seen, storage.getStore(), yield scheduler.run(() => storage.getStore())];
  }
  const submit = () => scheduler.run(look, [], { budget: 1, key: storage.getStore() && "k" });
  const seen = await Promise.all([storage.run("a", submit), submit(), storage.run("b", submit)]);
  assert.deepEqual(
    seen,
    ["a", undefined, "b"].map((store) => Array(4).fill(store)),
  );
});

test("a store that a job enters reaches no other job", async () => {
  const scheduler = createScheduler();
  const [, seen] = await Promise.all([
    scheduler.run(() => storage.enterWith("a")),
    scheduler.run(() => storage.getStore()),
  ]);
  assert.equal(seen, undefined);
});

test("an alarm calls back in the context that set it", async () => {
  const scheduler = createScheduler();
  const set = () => new Promise((resolve) => scheduler.after(1, () => resolve(storage.getStore())));
  assert.deepEqual(await Promise.all([storage.run("a", set), set(), storage.run("b", set)]), ["a", undefined, "b"]);
});

// A marked generator that a job is suspended in, and that other code then resumes.
import assert from "node:assert/strict";
import { test } from "node:test";
import { compile, createEagerScheduler, load } from "./kit.js";

const { code } = compile(`"use preempt";
  function spin(x) { try { for (let i = 0; i < 10; i++); return x; } finally { log.push("spun"); } }
  function* numbers() { try { for (let n = 0; ; n++) yield spin(n); } finally { log.push("closed"); } }
  function take(source, count) { const all = []; while (all.length < count) all.push(source.next().value); return all; }
  module.exports = { numbers, take };`);

/** Starts a job that takes `count` numbers, and lets it run for some turns. */
async function setUp(count, turnCount) {
  const log = [];
  const { numbers, take } = load(code, { log });
  const { scheduler, turns } = createEagerScheduler();
  const source = numbers();
  const job = scheduler.run(take, [source, count], { budget: 1 });
  while (turns() < turnCount) await 0;
  return { log, source, job, take, scheduler };
}

const inOrder = (numbers) => numbers.toSorted((a, b) => a - b);

test("ordinary code takes the step over, wherever the job is, and no item is lost or doubled", async () => {
  for (let turns = 1; turns < 30; turns++) {
    const { source, job } = await setUp(3, turns);
    const taken = [source.next().value, source.next().value];
    assert.deepEqual(inOrder([...taken, ...(await job)]), [0, 1, 2, 3, 4], `after ${turns} turns`);
  }
});

test("two jobs share its items", async () => {
  const { source, job, take, scheduler } = await setUp(4, 5);
  const both = await Promise.all([job, scheduler.run(take, [source, 4], { budget: 1 })]);
  assert.deepEqual(inOrder(both.flat()), [0, 1, 2, 3, 4, 5, 6, 7]);
});

test("a step that is taken over may be about to call an async function, or be in one", async () => {
  const { code } = compile(`"use preempt";
    async function later() { for (let i = 0; i < 10; i++); await 0; let n = 0; while (n < 50) n++; return n; }
    function start() { for (let i = 0; i < 10; i++); return later(); }
    function* g() { yield start(); }
    exports.source = g(); exports.main = () => exports.source.next();`);
  for (const turnCount of [6, 16]) {
    const { main, source } = load(code);
    const { scheduler, turns } = createEagerScheduler();
    const job = scheduler.run(main, [], { budget: 1 });
    while (turns() < turnCount) await 0;
    assert.deepEqual([await source.next().value, await job], [50, { value: undefined, done: true }]);
  }
});

const CONSUMERS = {
  "for…of": "function main() { for (const x of plain()) spin(); }",
  "a spread": "function main() { [...plain()]; }",
  "the scheduler": "const main = plain;",
  "for await": "async function main() { for await (const x of waiting()) spin(); }",
  "for await, though it is not async": "async function main() { for await (const x of plain()) spin(); }",
  "an async yield*":
    "async function* outer() { yield* waiting(); } async function main() { for await (const x of outer()); }",
};
for (const [name, main] of Object.entries(CONSUMERS)) {
  test(`an abort at any moment closes a generator that is driven by ${name}`, async () => {
    const body =
      '{ log.push("open"); try { for (let i = 0; i < 2; i++) yield spin(); } finally { log.push("close"); } }';
    const { code } = compile(`"use preempt"; function spin() { for (let i = 0; i < 2; i++); }
      function* plain() ${body} async function* waiting() ${body} ${main} exports.main = main;`);
    let aborts = 0;
    for (let wait = 0, isOver = false; !isOver; wait++) {
      const log = [];
      const controller = new AbortController();
      const job = createEagerScheduler().scheduler.run(load(code, { log }).main, [], {
        budget: 1,
        signal: controller.signal,
      });
      for (let i = 0; i < wait; i++) await 0;
      controller.abort();
      isOver = await job.then(
        () => true,
        () => false,
      );
      await new Promise(setImmediate);
      if (!isOver && log.length > 0) aborts++;
      assert.match(log.join(), /^(open,close)?$/, `after ${wait} microtasks`);
    }
    assert(aborts > 5, `${aborts} aborts`);
  });
}

test("return and throw close it, after the finally blocks of its callees", async () => {
  for (const close of [
    (source) => assert.deepEqual(source.return(7), { value: 7, done: true }),
    (source) => assert.throws(() => source.throw(new RangeError()), RangeError),
  ]) {
    const { source, job, log } = await setUp(1, 8);
    close(source);
    assert.deepEqual([await job, log], [[undefined], ["spun", "closed"]]);
  }
});

test("as a job, it is preempted between its own yields too, and waits by yielding a promise", async () => {
  const { main } = load(
    compile(
      `exports.main = function* () { "use preempt"; let n = 0; while (n < 20) n++; yield; return n + (yield Promise.resolve(1)); }`,
    ).code,
  );
  const { scheduler, turns } = createEagerScheduler();
  assert.equal(await scheduler.run(main, [], { budget: 1 }), 21);
  assert(turns() > 20, `${turns()} turns`);
});

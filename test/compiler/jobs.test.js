import assert from "node:assert/strict";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { __machine2, createScheduler } from "stretto/scheduler";
import { compile, createEagerScheduler, IN_A_GENERATOR, load, shapesOf } from "./kit.js";

const EVERY_POINT = { budget: 1 };

/** Compiles a file that has `spin(n)`, `log` and its `scheduler`, and exports `main` and `spin`. */
function setUp(source, globals, options) {
  const { scheduler, turns } = createEagerScheduler(options);
  const log = [];
  const { code } = compile(
    `"use preempt"; function spin(n = 5) { for (let i = 0; i < n; i++); return n; }
    ${source}; module.exports = { main, spin };`,
  );
  return { ...load(code, { log, scheduler, turns, ...globals }), code, log, scheduler, turns };
}

test("ordinary code gets a marked function's result while a job is on the stack", async () => {
  const ordinary = (fn, n) => fn(n) + 1;
  const { main, scheduler, turns } = setUp(
    `function main(n) {
      if (n === 0) return spin();
      const before = turns();
      const inner = ordinary(main, n - 1);
      log.push(turns() - before);
      return inner + spin();
    }`,
    { ordinary },
  );
  assert.equal(await scheduler.run(main, [3], EVERY_POINT), 23);
  assert(turns() > 3);
});

test("ordinary code can call a function that a suspended job is in", async () => {
  const { main, scheduler, turns } = setUp("function main(n) { let sum = 0; while (n) sum += spin(n--); return sum; }");
  const job = scheduler.run(main, [10], EVERY_POINT);
  for (let i = 0; i < 10; i++) assert.equal(main(await 3), 6);
  assert(turns() > 3);
  assert.equal(await job, 55);
});

test("jobs in the same function keep their own variables", async () => {
  const { main, scheduler, log } = setUp(
    "function main(id) { let s = ''; for (const x of 'abc') { spin(); log.push(id); s += id + x; } return s; }",
  );
  const results = await Promise.all([1, 2].map((id) => scheduler.run(main, [id], EVERY_POINT)));
  assert.deepEqual(results, ["1a1b1c", "2a2b2c"]);
  assert.deepEqual(log, [1, 2, 1, 2, 1, 2]);
});

describe("await under a job", () => {
  for (const [policy, urgent, lax] of [
    ["edf", { deadline: 10 }, { deadline: 20 }],
    ["fp", { priority: 2 }, { priority: 1 }],
  ]) {
    test(`resumes with the job's own urgency under ${policy}`, async () => {
      const { main, scheduler, log } = setUp(
        `async function inner(gate, id) { await gate; for (let i = 0; i < 3; i++) log.push(spin() && id); }
        async function main(gate, id) { await inner(gate, id); }`,
        {},
        { policy },
      );
      const gate = new Promise((resolve) => setImmediate(resolve));
      await Promise.all([
        scheduler.run(main, [gate, "lax"], { ...lax, ...EVERY_POINT }),
        scheduler.run(main, [gate, "urgent"], { ...urgent, ...EVERY_POINT }),
      ]);
      assert.deepEqual(log, ["urgent", "urgent", "urgent", "lax", "lax", "lax"]);
    });
  }

  test("lets functions that are not yet awaited run concurrently", async () => {
    const { main, scheduler, log } = setUp(`
      async function waits(gate) { log.push("waiting"); return spin(await gate); }
      async function opens(open) { await spin(); log.push("opening"); open(7); }
      function main() {
        let open;
        const first = waits(new Promise((resolve) => { open = resolve; }));
        const second = opens(open);
        log.push("both started");
        return Promise.all([first, second]);
      }`);
    assert.deepEqual(await scheduler.run(main, [], EVERY_POINT), [7, undefined]);
    assert.deepEqual(log, ["waiting", "both started", "opening"]);
  });

  test("works in a long loop of a function that is not async", async () => {
    const { main } = setUp(`async function one(i) { await 0; return i; }
      function main() { const all = []; for (let i = 0; i < 20000; i++) all.push(one(i)); return Promise.all(all); }`);
    assert.equal((await createScheduler().run(main)).at(-1), 19_999);
  });
});

test("off a job, an async function keeps its place among microtasks", async () => {
  const source = `"use preempt";
    async function a() { log.push("a1"); await null; log.push("a2"); return Promise.resolve(); }
    async function b() { try { await Promise.reject(); } catch { log.push("b1"); } for await (const x of [1, 2]) log.push(x); }
    exports.main = async () => { await Promise.all([a().then(() => log.push("a3")), b()]); log.push("end"); };`;
  const orderOf = async (code) => {
    const log = [];
    const done = load(code, { log }).main();
    for (let i = 0; i < 15; i++) log.push(`tick ${await i}`);
    await done;
    return log;
  };
  assert.deepEqual(await orderOf(compile(source).code), await orderOf(source));
});

describe("an abort", () => {
  const closing = (log, name) => ({
    [Symbol.iterator]: () => ({ next: () => ({}), return: () => ({ value: log.push(`closed ${name}`) }) }),
  });
  const loops = (body) =>
    `for (const a of closing(log, "outer")) try { for (const b of closing(log, "inner")) ${body} } catch { log.push("catch"); }`;
  const CLOSED = ["closed inner", "closed outer"];
  const cases = {
    "in direct style": [0, `function main() { ${loops("spin();")} }`, CLOSED],
    "in direct style, in a loop with no calls": [0, `function main() { ${loops(";")} }`, CLOSED],
    "in direct style, with a closure": [0, `function main() { let n = 0; ${loops("(() => spin(++n))();")} }`, CLOSED],
    "in a generator": [
      1,
      `function main() { ${IN_A_GENERATOR} try { ${loops("spin();")} } finally { log.push(spin(9)); } }`,
      [...CLOSED, 9],
    ],
    "before a finally": [
      0,
      `function main() { try { ${loops("spin();")} } finally { log.push(spin(9)); } }`,
      [...CLOSED, 9],
    ],
    "in a constructor": [
      0,
      `class A { constructor() { try { ${loops("spin();")} } finally { log.push(spin(9)); } } } function main() { new A(); log.push("after"); }`,
      [...CLOSED, 9],
    ],
    "in marked generators": [
      0,
      `function leaf() { try { for (;;); } finally { log.push("leaf"); } }
      function* inner() { try { leaf(); } catch { log.push("catch"); } finally { log.push(spin(8)); } }
      function* outer() { try { ${loops("yield* inner();")} } finally { log.push(spin(9)); } }
      function main() { for (const x of outer()) log.push("item"); log.push("after"); }`,
      ["leaf", 8, ...CLOSED, 9],
    ],
    "in a marked generator that is the job": [
      0,
      `function* main() { try { ${loops("spin();")} } finally { log.push(spin(9)); } }`,
      [...CLOSED, 9],
    ],
    "in an async generator": [
      1,
      `async function* items() { try { ${loops("spin();")} } finally { log.push(spin(9)); } }
      async function main() { for await (const x of items()) log.push("item"); log.push("after"); }`,
      [...CLOSED, 9],
    ],
    "in an async function that waits": [
      1,
      `async function main() { try { ${loops("await new Promise(() => {});")} } finally { log.push(spin(9)); } }`,
      [...CLOSED, 9],
    ],
    "through both shapes and an array method": [
      1,
      `function leaf() { ${IN_A_GENERATOR} try { for (;;); } catch { log.push("catch"); } finally { log.push("leaf"); return 1; } }
      function main() { ${loops("{ [1, 2].map(leaf); log.push('after'); }")} }`,
      ["leaf", ...CLOSED],
    ],
  };
  for (const [name, [generators, source, expected]] of Object.entries(cases)) {
    test(`skips catch, runs finally and closes iterators ${name}`, async () => {
      const { main, scheduler, log, code } = setUp(source, { closing });
      assert.equal(shapesOf(code).generator, generators);
      const controller = new AbortController();
      const job = scheduler.run(main, [], { signal: controller.signal, ...EVERY_POINT });
      for (let i = 0; i < 50; i++) await i;
      controller.abort("enough");
      await assert.rejects(job, (reason) => reason === "enough");
      assert.deepEqual(log, expected);
    });
  }
});

describe("sections around compiled code", () => {
  const WORK = "function work(id) { for (let i = 0; i < 3; i++) log.push(spin() && id); return id; }";

  test("critical lets no other job in", async () => {
    const { main, scheduler, log } = setUp(`${WORK} const main = (id) => scheduler.critical(() => work(id))`);
    assert.deepEqual(await Promise.all([1, 2].map((id) => scheduler.run(main, [id], EVERY_POINT))), [1, 2]);
    assert.deepEqual(log, [1, 1, 1, 2, 2, 2]);
  });

  test("a resource lets in only jobs above its ceiling", async () => {
    const { main, scheduler, log } = setUp(
      `${WORK} const resource = scheduler.resource({ ceiling: 1 });
      const main = () => resource.use(() => {
        const others = [1, 2].map((priority) => scheduler.run(work, [priority], { priority }));
        work(0);
        return others;
      })`,
      {},
      { policy: "fp" },
    );
    await Promise.all(await scheduler.run(main, [], EVERY_POINT));
    assert.deepEqual(log, [2, 2, 2, 0, 0, 0, 1, 1, 1]);
  });

  test("an abort waits for the end of the outermost one", async () => {
    const controller = new AbortController();
    const { main, scheduler, log } = setUp(
      `${WORK} function main() { scheduler.critical(() => { scheduler.critical(() => { abort(); work(1); }); work(2); }); work(3); }`,
      { abort: () => controller.abort("enough") },
    );
    await assert.rejects(scheduler.run(main, [], { signal: controller.signal }), (reason) => reason === "enough");
    assert.deepEqual(log, [1, 1, 1, 2, 2, 2]);
  });

  test("awaiting in one throws", async () => {
    const { main, scheduler } = setUp("const main = () => scheduler.critical(async () => spin(await 1))");
    await assert.rejects(scheduler.run(main, [], EVERY_POINT), { code: "UNSUPPORTED" });
  });
});

describe("runaway recursion throws a RangeError", () => {
  const RUNAWAYS = {
    "in direct style": "function down(n) { return down(n + 1) + 1; }",
    "in a generator": `function down(n) { ${IN_A_GENERATOR} return down(n + 1) + 1; }`,
    "before a finally": "function down(n) { try { return down(n + 1) + 1; } finally {} }",
    "in tail calls": "function down(n) { return down(n + 1); }",
    "in constructors": "function down(n) { this.inner = new down(n + 1); }",
    "in marked generators": "function* g() { yield* g(); } function down() { return [...g()]; }",
    "through an array method": "function down(n) { return [n].map(down); }",
    "in a loop": "function down(n) { for (const x of [n]) { let y = x; down(y); } }",
  };
  test("also when it is the saving of a frame that overflows the stack", async (t) => {
    const { main, scheduler } = setUp(`function down() { return down() + 1; }
      function main() { try { down(); } catch (error) { return [error.name, spin(1), spin(2)]; } }`);
    const overflow = () => {
      throw new RangeError("Maximum call stack size exceeded");
    };
    t.mock.method(__machine2, "unwinds", overflow, { times: 1 });
    assert.deepEqual(await scheduler.run(main, [], { budget: 100 }), ["RangeError", 1, 2]);
  });

  for (const [name, down] of Object.entries(RUNAWAYS)) {
    test(name, async () => {
      const { main, spin } = setUp(
        `${down} function main() { try { down(0); } catch (e) { return [e.name, spin()]; } }`,
      );
      assert.deepEqual(main(), ["RangeError", 5]);
      for (const [options, budget] of [[{}], [{ slice: 0 }, 100], [{ slice: 1000, round: 1000 }]]) {
        const scheduler = createScheduler(options);
        assert.deepEqual(await scheduler.run(main, [], { budget }), ["RangeError", 5]);
        assert.equal(await scheduler.run(spin, [7], EVERY_POINT), 7);
      }
    });
  }
});

test("the scheduler of one copy of the package preempts code that uses another", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "stretto-copy-"));
  t.after(() => rmSync(folder, { recursive: true }));
  for (const part of ["common.js", "scheduler"]) {
    cpSync(new URL(`../../dist/${part}`, import.meta.url), join(folder, part), { recursive: true });
  }
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  const copy = await import(pathToFileURL(join(folder, "scheduler/index.js")));
  assert.notEqual(copy.createScheduler, createScheduler);
  const { scheduler, turns } = createEagerScheduler({}, copy);
  const { main } = setUp("async function main() { return [await spin(20), ...[30].map((n) => spin(n))]; }");
  assert.deepEqual(await scheduler.run(main, [], EVERY_POINT), [20, 30]);
  assert(turns() > 20);
});

test("an await whose promise throws when it is read reaches the catch", async () => {
  const hostile = Object.defineProperty(Promise.resolve(), "constructor", {
    get() {
      throw new RangeError("unreadable");
    },
  });
  const { main, scheduler } = setUp(
    `async function main() { try { await hostile; } catch (error) { return error.message; } }`,
    { hostile },
  );
  assert.equal(await scheduler.run(main), "unreadable");
});

test("a var may have the name of an async function", async () => {
  const { main, scheduler } = setUp(
    "function main() { const first = typeof a; async function a() {} var a = spin(); return [first, a]; }",
  );
  assert.deepEqual(await scheduler.run(main, [], EVERY_POINT), ["function", 5]);
});

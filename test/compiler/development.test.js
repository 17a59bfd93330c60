// Finding what blocks, on a fake clock.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { createScheduler } from "stretto/scheduler";
import { setUp } from "../scheduler/fake-host.js";
import { compile, createEagerScheduler, load } from "./kit.js";

/** Runs the lines as the body of a marked function, from line 2 on, and gives the overruns. */
async function overrunsOf(lines, development = true) {
  const overruns = [];
  const { host, scheduler } = setUp({ onOverrun: (overrun) => overruns.push(overrun) });
  const unmarked = (ms = 20) => host.spend(ms);
  const globals = {
    unmarked,
    heavy: {
      toJSON: () => unmarked(),
      get slow() {
        return unmarked();
      },
    },
    Unmarked: class {
      constructor() {
        unmarked();
      }
    },
    *items() {
      yield unmarked();
    },
  };
  const { code } = compile(`exports.main = async () => { "use preempt";\n${lines.join("\n")}\n};`, { development });
  const job = scheduler.run(load(code, globals).main, [], { name: "work" });
  await Promise.all([job, host.run()]);
  return overruns;
}

describe("an overrun names", () => {
  for (const [what, name, kind, line] of [
    ["an unmarked function", "unmarked", "unmarked", "unmarked();"],
    ["a native call", "JSON.stringify", "native", "JSON.stringify(heavy);"],
    [
      "a call in a function with no loop",
      "JSON.stringify",
      "native",
      "const save = (x) => JSON.stringify(x); save(heavy);",
    ],
    ["a call after an await", "unmarked", "unmarked", "await 0; unmarked();"],
    ["a constructor", "Unmarked", "unmarked", "new Unmarked();"],
    ["a callback", "unmarked", "unmarked", "[20].forEach(unmarked);"],
    ["the function behind call", "unmarked.call", "unmarked", "unmarked.call(null);"],
    ["a generator", "items()", "unmarked", "for (const x of items());"],
    ["a generator that is spread", "items()", "unmarked", "[...items()];"],
    ["a marked function that is atomic", "f", "atomic", "function f() { with ({}) unmarked(); } f();"],
    ["the longest of several", "unmarked", "unmarked", "JSON.stringify({ toJSON() { heavy.slow; } }); unmarked(90);"],
    [
      "a place that many short calls add up at",
      "unmarked",
      "unmarked",
      "for (let i = 0; i < 999; i++); for (let i = 0; i < 30; i++) unmarked(0.5);",
    ],
  ]) {
    test(what, async () => {
      const { culprit, message } = (await overrunsOf(["unmarked(0);", line])).toSorted(
        (a, b) => b.duration - a.duration,
      )[0];
      assert.deepEqual(culprit, { name, file: "case.js", line: 3, kind });
      assert(message.includes(`${name}, at case.js:3, `), message);
    });
  }
});

describe("nothing is blamed without evidence:", () => {
  test("not the call after a slow getter", async () => {
    const [overrun] = await overrunsOf(["unmarked(0, heavy.slow); unmarked(0.1);"]);
    assert.equal(overrun.culprit, undefined);
  });

  test("not unmarked code, outside development", async () => {
    const [{ culprit, compiled, message }] = await overrunsOf(["unmarked();"], false);
    assert.deepEqual([culprit, compiled], [undefined, true]);
    assert.match(message, /Compile with `development`/);
  });

  test("not a marked job that has nowhere to suspend", async () => {
    const overruns = [];
    const { host, scheduler } = setUp({ onOverrun: (overrun) => overruns.push(overrun) });
    const { main } = load(compile('"use preempt"; exports.main = (x) => JSON.stringify(x);').code);
    await Promise.all([scheduler.run(main, [{ toJSON: () => host.spend(20) }]), host.run()]);
    assert.deepEqual(
      overruns.map(({ compiled, culprit }) => [compiled, culprit]),
      [[true, undefined]],
    );
  });
});

test("a job that is not compiled is its own culprit", async () => {
  const overruns = [];
  const { host, scheduler } = setUp({ onOverrun: (overrun) => overruns.push(overrun) });
  await Promise.all([scheduler.run(() => host.spend(20), [], { name: "plain" }), host.run()]);
  assert.deepEqual(overruns[0].culprit, { name: "plain", kind: "unmarked" });
});

test("in Node, a garbage collection is told from the call that it fell in", async () => {
  setFlagsFromString("--expose-gc");
  const kept = Array.from({ length: 2_000_000 }, (_, i) => ({ i }));
  for (const development of [false, true]) {
    const kinds = [];
    const { main } = load(compile('exports.main = () => { "use preempt"; collect(); };', { development }).code, {
      collect: runInNewContext("gc"),
    });
    await createScheduler({ onOverrun: ({ culprit }) => kinds.push(culprit?.kind) }).run(main);
    assert.deepEqual(kinds, ["gc"]);
  }
  assert.equal(kept.at(-1).i, 1_999_999);
});

describe("an error's stack shows the suspended callers", () => {
  const FAIL = '"use preempt"; function fail() { for (let i = 0; i < 5; i++); throw new Error("here"); }';
  const callersOf = async (...lines) => {
    const { main } = load(compile([FAIL, ...lines, "exports.main = main;"].join("\n"), { development: true }).code);
    const { stack } = await createEagerScheduler()
      .scheduler.run(main, [], { budget: 1 })
      .catch((error) => error);
    return stack.match(/(?<=at ).* \(case\.js:\d+/g);
  };

  test("when it rejects the job", async () => {
    assert.deepEqual(
      await callersOf("const tool = { use: () => [1].map(fail) };", "function main() { return tool.use(); }"),
      ["use (case.js:2", "main (case.js:3"],
    );
  });

  test("when the function that threw it catches it", async () => {
    const inner = "function inner() { try { for (let i = 0; i < 5; i++); null.a; } catch (error) { return error; } }";
    assert.deepEqual(await callersOf(inner, "function main() { return inner(); }"), ["main (case.js:3"]);
  });

  test("through a generator", async () => {
    assert.deepEqual(await callersOf("function* g() { fail(); }", "function main() { for (const x of g()); }"), [
      "g (case.js:2",
      "main (case.js:3",
    ]);
  });

  test("and those that await", async () => {
    assert.deepEqual(
      await callersOf("async function load() { await 0; fail(); }", "async function main() { await load(); }"),
      ["load (case.js:2", "async main (case.js:3"],
    );
  });
});

// A value arrives with its meaning, or is refused by a message that gives its path.
import { assert, env, gc, sleep, test, until } from "../harness/kit.js";
import { classes, HttpError } from "./classes.js";

const open = (t, options) => t.link("values", { classes, ...options });

/** Wraps an object as Vue does: its methods are called on the object itself. */
const reactive = (target) =>
  new Proxy(target, {
    get: (_, key) =>
      typeof target[key] === "function" && key !== "constructor" ? target[key].bind(target) : target[key],
  });

test("a Map, Set, Date or RegExp behind a proxy arrives as itself", async (t) => {
  const values = [new Map([["a", { b: 1 }]]), new Set([1, "2"]), new Date(5), /a+/gi, [1, 2], { a: 1 }];
  assert.same(await open(t).call.echo(values.map(reactive)), values);
});

test("platform objects with hidden state arrive whole", async (t) => {
  const { echo } = open(t).call;
  const url = await echo(new URL("https://example.com/a?b=1#c"));
  assert(url instanceof URL && url.href === "https://example.com/a?b=1#c");
  for (const Class of [URLSearchParams, Headers, FormData]) {
    const list = new Class();
    list.append("a", "1");
    list.append("b", "2");
    const back = await echo(list);
    assert(back instanceof Class, Class.name);
    assert.same([...back], [...list]);
  }
  const file = await echo(new File(["inside"], "a.txt", { type: "text/html", lastModified: 7 }));
  assert.same(
    [file.name, file.type.slice(0, 9), file.lastModified, await file.text()],
    ["a.txt", "text/html", 7, "inside"],
  );
});

test("no other arrives empty", async (t) => {
  const { echo } = open(t).call;
  const others = [
    [new Request("https://example.com/"), "url"],
    [new Response("body", { status: 201 }), "status"],
    [new TextDecoder("utf-8"), "encoding"],
    [new Event("ping"), "type"],
    [new Intl.Locale("de"), "language"],
  ];
  for (const [value, key] of others) {
    const [outcome] = await Promise.allSettled([echo({ list: [value] })]);
    if (outcome.value) assert.equal(outcome.value.list[0][key], value[key]);
    else
      assert(
        outcome.reason.code === "NOT_CLONEABLE" && outcome.reason.message.includes("list[0]"),
        outcome.reason.message,
      );
  }
});

test("a refusal gives the path", async (t) => {
  const { echo } = open(t).call;
  const paths = {
    "arguments[0].rows[1].owner": { rows: [0, { owner: new WeakMap() }] },
    "arguments[0].byName.ann[0]": { byName: new Map([["ann", [Symbol("s")]]]) },
  };
  for (const [path, value] of Object.entries(paths)) {
    const { message } = await assert.rejects(echo(value), { code: "NOT_CLONEABLE" });
    assert(message.includes(` at ${path}.`), message);
  }
});

test("an AbortSignal arrives live, with its reason", async (t) => {
  const controller = new AbortController();
  const link = open(t, { expose: { listening: () => controller.abort("enough") } });
  assert.same(await link.call.look(controller.signal), [true, false, undefined]);
  assert.equal(await link.call.waitFor(controller.signal), "enough");
  assert.same(await link.call.look(controller.signal), [true, true, "enough"]);
  await until(async () => link.stats().handles + (await link.call.handles()) === 0);
});

test("a signal that came from a link aborts when that link ends", async (t) => {
  const link = open(t);
  const signal = await link.call.ownSignal();
  assert(!signal.aborted);
  await link.close();
  assert.equal(signal.reason.code, "CLOSED");
});

test(
  "a signal is kept while it has a listener, and let go when it has none",
  async (t) => {
    const link = open(t);
    const [heard, unheard] = [new AbortController(), new AbortController()];
    await link.call.keep(heard.signal);
    await link.call.look(unheard.signal);
    await until(async () => {
      await Promise.all([link.call.gc(), gc()]);
      return link.stats().handles === 1;
    });
    heard.abort("late");
    assert.same(await link.call.kept(), ["late"]);
  },
  { needs: (env) => env.gc },
);

test("any async iterable streams, with back-pressure, and is closed when the reader leaves", async (t) => {
  let made = 0;
  let isClosed = false;
  const iterable = {
    [Symbol.asyncIterator]: () => ({
      next: async () => ({ value: made++, done: false }),
      return: async () => {
        isClosed = true;
        return { done: true };
      },
    }),
  };
  assert.same(await open(t).call.read(iterable, 3), [0, 1, 2]);
  await until(() => isClosed);
  assert(made < 100, `${made} items were made`);
});

test(
  "so does a Node stream, even one that is waiting for data",
  async (t) => {
    const { Readable } = process.getBuiltinModule("node:stream");
    const link = open(t);
    assert.same(await link.call.read(Readable.from(["a", "b"]), 9), ["a", "b"]);
    const waiting = new Readable({ objectMode: true, read() {} });
    waiting.push("only");
    assert.same(await link.call.read(waiting, 1), ["only"]);
    await until(() => waiting.destroyed);
    const failing = new Readable({ read: () => sleep(0).then(() => failing.destroy(new Error("disk"))) });
    await assert.rejects(link.call.read(failing, 1), { message: "disk" });
  },
  { needs: () => env.node },
);

test("an error loses only the fields that cannot be sent, and is of its nearest listed class", async (t) => {
  const link = open(t);
  const error = await assert.rejects(link.call.failWithSubclass(), { message: "gone", status: 410 });
  assert(error instanceof HttpError && !("socket" in error));
  const inner = Object.assign(new Error("inner"), { junk: Symbol("s"), detail: { code: 1 } });
  const { outer } = await link.call.echo({ outer: new Error("outer", { cause: inner }) });
  assert.same([outer.cause.message, { ...outer.cause }.detail, "junk" in outer.cause], ["inner", { code: 1 }, false]);
});

test(
  "a view on a growable buffer follows its length, or does not, as the original does",
  async (t) => {
    const buffer = new SharedArrayBuffer(8, { maxByteLength: 16 });
    const views = await open(t).call.echo([new Uint8Array(buffer, 2), new Uint8Array(buffer, 2, 6)]);
    buffer.grow(16);
    assert.same([views[0].length, views[1].length], [14, 6]);
  },
  { needs: (env) => env.shared },
);

test("maxMessageBytes counts bytes, for every kind of value", async (t) => {
  const { echo } = open(t, { maxMessageBytes: 100_000 }).call;
  const makers = {
    ascii: (bytes) => "a".repeat(bytes),
    wide: (bytes) => "ж".repeat(bytes / 2),
    words: (bytes) => Array.from({ length: bytes / 200 }, () => "ж".repeat(100)),
    doubles: (bytes) => new Float64Array(bytes / 8),
    numbers: (bytes) => new Array(bytes / 8).fill(0.5),
    resizable: (bytes) => new Uint8Array(new ArrayBuffer(bytes, { maxByteLength: bytes })),
  };
  for (const [kind, make] of Object.entries(makers)) {
    assert.equal((await echo(make(80_000))).length, make(80_000).length, kind);
    await assert.rejects(echo(make(120_000)), { code: "TOO_LARGE" });
  }
});

import { callStacks, callsTo, connect, createPool, currentLink, onRelease, release, remote, transfer } from "stretto";
import { assert, env, gc, sleep, test, until } from "../harness/kit.js";
import { DISPOSE } from "./workers/objects-api.js";

const withGc = { needs: (env) => env.gc };
const sharing = { needs: (env) => env.transport === "shared" };
const UNKNOWN = { code: "UNKNOWN_METHOD" };

/** Two ends on this thread. Returns the one that calls `api`, and then the other. */
function pair(t, api, options) {
  const { port1, port2 } = new MessageChannel();
  const ends = [connect(port1, { ...env.options, ...options }), connect(port2, { ...env.options, expose: api })];
  t.defer(() => Promise.all(ends.map((end) => end.close())));
  return ends;
}

function openPool(t, options) {
  const pool = createPool(() => t.spawn("objects"), { ...env.options, ...options });
  t.defer(() => pool.close({ force: true }));
  return pool;
}

for (const worker of ["objects", "objects-scheduled"]) {
  test(`paths and stubs call methods with their this, inherited ones too (${worker})`, async (t) => {
    const link = t.link(worker, { expose: { who: () => "the parent" } });
    assert.same(await link.call.todos.all(), [1, 2, 3]);
    assert.equal(await link.call.todos.columns.count(), 4);
    assert.equal(await link.call.todos.inherited(), "todos from the base");
    const statement = await link.call.prepare("select 1");
    assert.equal(await statement.bind(5, 6), statement);
    assert.same(await statement.all(), [5, 6]);
    assert.equal(await statement.columns.count(), 4);
    assert.same(await link.call.askBack(), ["the parent", undefined]);
  });

  test(`an object is disposed only after its calls and streams have ended (${worker})`, async (t) => {
    const link = t.link(worker);
    const statement = await link.call.prepare("a");
    let open;
    const slow = statement.slow(() => new Promise((resolve) => (open = resolve)));
    const rows = statement.rows();
    statement[DISPOSE]();
    await assert.rejects(statement.all(), { code: "CLOSED", message: /released/ });
    await until(() => open);
    assert.same(await (await rows).next(), { value: 1, done: false });
    open();
    await slow;
    assert.same(await link.call.log(), ["slow a"]);
    await (await rows).return();
    await until(async () => (await link.call.log()).length === 3);
    assert.same(await link.call.log(), ["slow a", "rows a", "dispose a"]);
  });
}

test("nothing is reachable that was not marked", async (t) => {
  const link = t.link("objects");
  const statement = await link.call.prepare("a");
  const universal = ["constructor", "__proto__", "toString", "hasOwnProperty", "__defineGetter__", "__lookupGetter__"];
  const closed = [
    ...universal,
    "secret",
    "sql",
    "hidden",
    "hidden.reveal",
    "all.call",
    "all.constructor",
    "",
    "undefined",
  ];
  const deeper = ["constructor.constructor", "__proto__.all", "columns.constructor", "secret.call"];
  for (const name of [...closed, ...deeper]) {
    await assert.rejects(statement[name](), UNKNOWN);
    await assert.rejects(link.call[`todos.${name}`](), UNKNOWN);
  }
  for (const path of ["unmarked.add", "unmarked.inner.add", "lazy.all", "__proto__.toString", "prepare.call"])
    await assert.rejects(link.call[path](), UNKNOWN);
  const callable = await link.call.callable();
  for (const name of ["call", "apply", "bind", "constructor", "toString", "prototype.constructor"])
    await assert.rejects(callsTo(callable).with({})[name](), UNKNOWN);
  assert.same(await link.call.log(), []);
});

test("a path follows its fields and methods as they change", async (t) => {
  const api = { box: remote({ get: () => 1 }) };
  const [{ call }] = pair(t, api);
  const seen = [await call.box.get()];
  api.box.get = () => 2;
  seen.push(await call.box.get());
  api.box = remote({ get: () => 3 });
  assert.same([...seen, await call.box.get()], [1, 2, 3]);
  api.box = { get: () => 4 };
  await assert.rejects(call.box.get(), UNKNOWN);
});

test("the stub of a remote function opens nothing of the thread that holds it", async (t) => {
  const api = { keep: (value) => void Object.assign(api, { plugin: value }), pass: () => api.plugin };
  const [[first], [third]] = [pair(t, api), pair(t, api)];
  await first.call.keep(remote(Object.assign(() => 1, { two: () => 2 })));
  const passed = callsTo(await third.call.pass()).with({});
  for (const name of ["constructor", "bind", "call", "__defineGetter__"]) {
    await assert.rejects(third.call[`plugin.${name}`]("return 1"), UNKNOWN);
    await assert.rejects(passed[name]("return 1"), UNKNOWN);
  }
  assert.same([await third.call.plugin.two(), await passed.two()], [2, 2]);
});

test(
  "Node's pipeline and emitters take a method for a function",
  async (t) => {
    const [{ call }] = pair(t, { first: async (source) => (await source.next()).value });
    const [{ pipeline }, { EventEmitter }] = ["stream/promises", "events"].map(process.getBuiltinModule);
    assert.equal(new EventEmitter().on("x", call.first).listeners("x")[0], call.first);
    assert.equal(
      await pipeline(async function* () {
        yield 1;
      }, call.first),
      1,
    );
  },
  { needs: (env) => /^node/.test(env.engine) },
);

/** A remote object that notes its disposal, and whose other methods are `methods`. */
const noting = (log, methods) => remote(Object.assign(methods, { [DISPOSE]: () => log.push("disposed") }));

test("an object is not disposed under a call that has it as an argument, or that calls it", async (t) => {
  for (const use of [(call, stub) => call.use({ stub }), (_, stub) => stub()]) {
    const log = [];
    const slowly = () => sleep(20).then(() => log.push("used"));
    const [{ call }] = pair(t, { make: () => noting(log, () => slowly()), use: slowly });
    const stub = await call.make();
    use(call, stub);
    release(stub);
    await until(() => log.length === 2);
    assert.same(log, ["used", "disposed"]);
  }
});

test("an object is disposed after the finally of each of its streams", async (t) => {
  const log = [];
  async function* items() {
    try {
      for (;;) yield 1;
    } finally {
      await sleep(10);
      log.push("finally");
    }
  }
  const stub = await pair(t, { make: () => noting(log, { both: () => [items(), items()] }) })[0].call.make();
  const streams = await stub.both();
  release(stub);
  for (const stream of streams) for await (const _ of stream) break;
  await until(() => log.length === 3);
  assert.same(log, ["finally", "finally", "disposed"]);
});

test("a call that never ends does not keep an object from being disposed with its link", async (t) => {
  const log = [];
  const [link] = pair(t, { make: () => noting(log, { never: () => new Promise(() => {}) }), ping() {} });
  const stub = await link.call.make();
  const pending = assert.rejects(stub.never(), { code: "CLOSED" });
  release(stub);
  await link.call.ping();
  assert.same(log, []);
  await Promise.all([link.close(), pending, until(() => log.length === 1)]);
});

test("a field is not disposed while a stub has a path to it", async (t) => {
  const log = [];
  const child = noting(log, { ping: () => log.length });
  const stub = await pair(t, { make: () => remote({ child, getChild: () => child }) })[0].call.make();
  release(await stub.getChild());
  assert.same([await stub.child.ping(), await stub.child.ping()], [0, 0]);
  release(stub);
  await until(() => log.length === 1);
});

test("a pool's waiting calls hold the objects and stubs in their arguments", async (t) => {
  const pool = openPool(t, { size: 1 });
  const log = [];
  const object = noting(log, { read: () => log.length });
  assert.same(await Promise.all([0, 1, 2].map(() => pool.call.readAndRelease(object))), [0, 0, 0]);
  await until(() => log.length === 1);
  const statement = await pool.call.prepare("a");
  const calls = [pool.call.readAndRelease(remote({ read() {} })), pool.call.sqlOf({ list: [statement] })];
  release(statement);
  assert.equal((await Promise.all(calls))[1][0], "a");
  await until(async () => (await pool.call.log()).includes("dispose a"));
  assert.equal(log.length, 1);
});

test("a callback's handle does not pass for a remote object's", async (t) => {
  const [caller] = pair(t, { give: () => Object.assign(() => {}, { secret: () => 1 }) });
  await caller.call.give();
  for (const handle of [1, 2, undefined])
    await assert.rejects(caller.call["(stub).secret"](handle), { code: /CLOSED|UNKNOWN_METHOD/ });
});

test("a mark opens the API's inherited methods, and nothing else does", async (t) => {
  class Base {
    ping() {
      return this.word;
    }
  }
  class Service extends Base {
    word = "pong";
    table = {};
    query() {}
  }
  assert.equal(await pair(t, remote(new Service()))[0].call.ping(), "pong");
  const [{ call }] = pair(t, new Service());
  await assert.rejects(call.ping(), { message: /exposes query\. .*remote\(\)/ });
  await assert.rejects(call.table.add(), { message: /"table\.add" .* exposes query\. .*remote\(\)/ });
  await assert.rejects(call.qeury(), { message: /exposes query\.$/ });
});

test("an unknown method of a remote object lists that object's", async (t) => {
  const { call } = t.link("objects");
  await assert.rejects(call.todos.al(), { message: /"todos\.al" .* all, bind, .* inherited, columns\.\*\.$/ });
  await assert.rejects(call.todos.hidden.reveal(), { message: /needs remote\(\)/ });
  await assert.rejects(call.todos.apply(null, []), { message: /todos\[".apply"\]/ });
});

test("a method is still a function, and a name that functions have is written with a dot", async (t) => {
  const link = t.link("objects");
  for (const { echo } of [link.call, link.with({ priority: 1 })]) {
    assert.same([await echo.call(null, 1), await echo.apply(null, [2]), await echo.bind(null, 3)()], [1, 2, 3]);
    assert.same([echo instanceof Function, echo.length, echo.then, echo.prototype], [true, 0, undefined, undefined]);
  }
  assert.equal(await link.call.todos[".length"](), 7);
  assert.same([await link.call["a.b"](), await link.call.todos["with.dot"]()], ["dotted", "dotted"]);
});

test("a stub is safe to await, print and serialise", async (t) => {
  const statement = await t.link("objects").call.prepare("a");
  assert.equal(await statement, statement);
  assert.same([`${statement}`, JSON.stringify({ statement })], ["[remote methods]", '{"statement":{}}']);
});

test("the same object arrives as the same stub, and a stub that is sent home is the object", async (t) => {
  const link = t.link("objects");
  const [first, second] = [await link.call.common(), await link.call.common()];
  assert.equal(first, second);
  assert.equal(await link.call.isCommon(first), true);
  assert.equal((await link.call.sqlOf({ list: [first] }))[0], "common");
  const own = remote({ n: 1 });
  const [one, { two }] = await link.call.echo([own, { two: own }]);
  assert(one === own && two === own);
  release(first);
  assert.same(await second.all(), [1, 2, 3]);
  assert.same(await link.call.log(), []);
  release(second);
  await assert.rejects(link.call.isCommon(first), { code: "CLOSED", message: /released/ });
  await until(async () => (await link.call.log()).includes("dispose common"));
});

test("any kind of object can be remote", async (t) => {
  const link = t.link("objects");
  const [map, list, frozen] = await link.call.builtIns();
  assert.same([await map.get(1), await list.indexOf(2), await frozen.frozen()], ["one", 2, true]);
  const callable = await link.call.callable();
  assert.same([await callable(1), await callable.twice(4)], [2, 8]);
  for (const value of [undefined, null, 5, "text"]) assert.throws(() => remote(value), { code: "BAD_OPTION" });
  assert.throws(() => callsTo({}), { code: "BAD_OPTION" });
});

test("remote methods take job options, notify, stream and transfer", async (t) => {
  const link = t.link("objects");
  const statement = await link.call.prepare("a");
  const options = { priority: 3, name: "mine" };
  assert.same(
    [await link.with(options).todos.terms(), await callsTo(statement).with(options).terms()],
    [options, { ...options }],
  );
  await assert.rejects(link.with({ timeout: 5 }).todos.never(), { code: "TIMEOUT", message: /todos\.never/ });
  await assert.rejects(callsTo(statement).with({ timeout: 5 }).never(), { code: "TIMEOUT", message: /never/ });
  link.notify.todos.note("by path");
  callsTo(statement).notify.note("by stub");
  assert.same(await link.call.log(), ["by path", "by stub"]);
  for (const target of [link.call.todos, statement]) {
    const bytes = Uint8Array.of(1, 2);
    assert.same(await target.double(transfer(bytes, [bytes.buffer])), Uint8Array.of(2, 4));
    assert.equal(bytes.length, 0);
    for await (const row of await target.rows()) if (row === 3) break;
  }
  await assert.rejects(statement.note(1, Symbol("no")), { code: "NOT_CLONEABLE", message: /arguments\[1\]/ });
  release(statement);
  await assert.rejects(callsTo(statement).with(options).all(), { code: "CLOSED" });
  assert.throws(() => callsTo(statement).notify.note("late"), { code: "CLOSED" });
});

test(
  "remote methods block",
  async (t) => {
    const counter = remote({
      count: 0,
      add(n) {
        this.count += n;
        return this.count;
      },
    });
    const link = t.link("objects-blocking", {
      expose: { counter, getCounter: () => counter, is: (it) => it === counter },
    });
    assert.same(await link.call.run(), [1, 3, 6, true]);
  },
  sharing,
);

test("an object that a path leads to, or that never left, is not disposed", async (t) => {
  const link = t.link("objects");
  release(await link.call.getTodos());
  await assert.rejects(link.call.unsendable(), { code: "NOT_CLONEABLE" });
  release(await link.call.prepare("last"));
  await until(async () => (await link.call.log()).length > 0);
  assert.same([await link.call.log(), await link.call.handles()], [["dispose last"], 0]);
});

test("an object is disposed once, when the last of its links lets go or ends", async (t) => {
  let disposals = 0;
  const object = remote({ ping: () => "pong", [DISPOSE]: () => disposals++ });
  const [[a], [b], [c]] = [0, 1, 2].map(() => pair(t, { get: () => object }));
  const stubs = await Promise.all([a, b, c].map(({ call }) => call.get()));
  release(stubs[0]);
  await b.close();
  assert.same([await stubs[2].ping(), await a.call.get().then(release), disposals], ["pong", undefined, 0]);
  await assert.rejects(stubs[1].ping(), { code: "CLOSED" });
  release(object);
  await until(() => disposals > 0);
  await assert.rejects(stubs[2].ping(), { code: "CLOSED" });
  await Promise.all([a.close(), c.close()]);
  assert.equal(disposals, 1);
});

test(
  "close waits for an async disposal",
  async (t) => {
    const link = t.link("objects");
    const done = new Int32Array(new SharedArrayBuffer(4));
    const stub = await link.call.closing(done);
    await link.close();
    assert.same([done[0], typeof stub], [1, "object"]);
  },
  sharing,
);

test(
  "the garbage collector releases a stub, but not one whose method is kept",
  async (t) => {
    const link = t.link("objects");
    const { all } = await link.call.prepare("method kept");
    const timed = callsTo(await link.call.prepare("options kept")).with({ timeout: 5000 });
    await link.call.prepare("dropped").then(() => {});
    await until(() => gc().then(async () => (await link.call.log()).length > 0));
    assert.same([await all(), await timed.all(), await link.call.log()], [[1, 2, 3], [1, 2, 3], ["dispose dropped"]]);
  },
  withGc,
);

test("objects that are made and released leave no handle", async (t) => {
  const link = t.link("objects");
  await Promise.all(Array.from({ length: 500 }, (_, i) => link.call.prepare(`${i}`).then(release)));
  assert.same([await link.call.handles(), link.stats().handles], [0, 0]);
});

test("a stub can be passed on to a third thread", async (t) => {
  const [owner, third] = [t.link("objects"), t.link("objects")];
  const statement = await owner.call.prepare("far");
  const index = await third.call.keep(statement);
  assert.equal(await third.call.callKept(index, "inherited"), "far from the base");
  await assert.rejects(third.call.callKept(index, "constructor"), UNKNOWN);
  assert.equal(await third.call.echo(statement), statement);
  await third.close();
  assert.same([await statement.all(), await owner.call.log()], [[1, 2, 3], []]);
  assert.same(await pair(t, { statement })[0].call.statement.all(), [1, 2, 3]);
});

test("onRelease calls back once, whichever end releases", async (t) => {
  const link = t.link("objects");
  const [callback, object] = [() => {}, remote({})];
  for (const listener of [callback, callback, object]) await link.call.watch(listener);
  release(callback);
  release(object);
  await until(async () => (await link.call.listeners()) === 1);
  assert.same(await link.call.log(), ["unwatched"]);
  await link.call.releaseKept(await link.call.keep(callback));
  assert.equal(await link.call.listeners(), 1);
  release(callback);
  await until(async () => (await link.call.listeners()) === 0);
});

test("onRelease calls back when the link ends, or has ended, and never for a local function", async (t) => {
  const link = t.link("objects");
  const log = [];
  const [stub, callback] = [await link.call.common(), await link.call.echo(() => {})];
  onRelease(stub, () => log.push("stub"));
  onRelease(callback, () => log.push("callback"));
  onRelease(
    () => {},
    () => log.push("local"),
  );
  await assert.rejects(link.call.exit(), { code: "WORKER_FAILED" });
  assert.same(log, ["stub", "callback"]);
  onRelease(stub, () => log.push("late"));
  release(stub);
  await sleep(0);
  assert.same(log, ["stub", "callback", "late"]);
  assert.throws(() => onRelease(5, () => {}), { code: "BAD_OPTION" });
  assert.throws(() => onRelease(stub), { code: "BAD_OPTION" });
});

test("currentLink tells links to one API apart", async (t) => {
  const seen = [];
  const note = () => void seen.push(currentLink());
  const api = {
    note,
    inner: remote({ note }),
    *stream() {
      yield note();
    },
  };
  const [[a, aEnd], [b, bEnd]] = [pair(t, api), pair(t, api)];
  await a.call.note();
  await b.call.inner.note();
  await (await a.call.stream()).next();
  note();
  assert.same(
    seen.map((link) => [aEnd, bEnd, undefined].indexOf(link)),
    [0, 1, 0, 2],
  );
});

test("a stub from a pool stays with its worker, also as an argument", async (t) => {
  const pool = openPool(t, { size: 2 });
  await pool.ready;
  assert.same(await pool.broadcast.todos.all(), [
    [1, 2, 3],
    [1, 2, 3],
  ]);
  for (const key of [0, 1]) {
    const self = await pool.with({ key }).self();
    const statement = await pool.with({ key }).prepare(`at ${key}`);
    await statement.bind(key);
    assert.same(await statement.all(), [key]);
    const answers = await Promise.all([0, 1, 2, 3].map(() => pool.call.sqlOf({ list: [statement] })));
    assert.same(
      answers,
      Array.from({ length: 4 }, () => [`at ${key}`, self]),
    );
  }
  const own = remote({ n: 1 });
  assert.same(
    (await Promise.all([0, 1, 2, 3].map(() => pool.call.echo(own)))).map((it) => it === own),
    [true, true, true, true],
  );
});

test("a stub keeps its worker from retiring, and rejects when that dies", async (t) => {
  const pool = openPool(t, { size: 1, minSize: 0, idleTimeout: 10 });
  const statement = await pool.call.prepare("a");
  await sleep(80);
  assert.same(await statement.all(), [1, 2, 3]);
  release(statement);
  await until(() => pool.stats().workers === 0);
  const doomed = await pool.call.prepare("b");
  const pending = assert.rejects(doomed.never(), { code: "WORKER_FAILED" });
  await assert.rejects(pool.call.exit(), { code: "WORKER_FAILED" });
  await pending;
  await assert.rejects(doomed.all(), { code: "WORKER_FAILED" });
  await assert.rejects(pool.call.sqlOf({ list: [doomed] }), { code: "WORKER_FAILED" });
});

test("with development, a remote error or a time-out has the stack of its call", async (t) => {
  const [link, pool] = [
    t.link("objects", { development: callStacks }),
    openPool(t, { size: 1, development: callStacks }),
  ];
  const statement = await link.call.prepare("a");
  const timed = { timeout: 5 };
  const calls = [link.call.fail, pool.call.fail, statement.missing, link.with(timed).never, pool.with(timed).never];
  for (const call of calls) {
    const error = await assert.rejects(function placeOfTheCall() {
      // Not a tail call, which JavaScriptCore would leave out of the stack, in a form that Bun does not make into one.
      return call().then(undefined);
    });
    assert(/\nCalled from:\n[\s\S]*placeOfTheCall/.test(error.stack), error.stack);
  }
  const plain = await assert.rejects(t.link("objects").call.fail(), { message: "from the worker" });
  const pending = assert.rejects(link.call.never(), { code: "CLOSED" });
  await link.close();
  for (const { stack } of [plain, await pending]) assert(!stack.includes("Called from"), stack);
});

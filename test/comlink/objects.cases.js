// What proxies do with objects and values, beyond comlink's own tests. These run in Node and in browsers, on mocha.
import * as Comlink from "/base/dist/esm/comlink.mjs";
import { codeOf, failureOf, proxyOf, sleep } from "./fixtures/kit.js";

const { createEndpoint, expose, finalizer, proxy, releaseProxy, transfer, transferHandlers, wrap } = Comlink;

describe("stretto/comlink: paths", () => {
  it("keep a peer from the prototypes and constructors that the thread shares", async () => {
    const api = proxyOf({ list: [1], method() {}, Class: class {} });
    const reads = ["__proto__", "constructor", "list.constructor", "Class.prototype", "method.call", "toString"];
    const calls = ["__lookupGetter__", "method.toString", "method.constructor", "method.call.call", "list.valueOf"];
    const at = (path) => path.split(".").reduce((parent, name) => parent[name], api);
    for (const path of reads) expect(await codeOf(at(path)), path).to.equal("UNKNOWN_METHOD");
    for (const path of calls) expect(await codeOf(at(path)("__proto__")), path).to.equal("UNKNOWN_METHOD");
  });

  it("log an assignment that fails, and leave no rejection unhandled", async () => {
    const object = { count: 0 };
    const api = proxyOf(object);
    const { error } = console;
    const logged = [];
    console.error = (text) => logged.push(text);
    try {
      api.constructor.prototype.polluted = 1;
      Reflect.set(api, "__proto__", { polluted: 1 });
      api.missing.field = 1;
      api.count = 1;
      expect(await api.count).to.equal(1);
      await sleep(0);
    } finally {
      console.error = error;
    }
    expect(object.polluted).to.equal(undefined);
    expect(logged.map((text) => text.split('"')[1])).to.eql([
      "constructor.prototype.polluted",
      "__proto__",
      "missing.field",
    ]);
  });

  it("reach inherited members, and own ones that have a name of Object's", async () => {
    const api = proxyOf({ list: [1, 2], text: "a", toString: () => "own", call: (value) => value });
    const found = [api.list.join("+"), api.list.length, api.text.toUpperCase(), api.toString(), api.call(5)];
    expect(await Promise.all(found)).to.eql(["1+2", 2, "A", "own", 5]);
    expect(await codeOf(api.missing())).to.equal("UNKNOWN_METHOD");
  });

  it("take call, apply and bind", async () => {
    const api = proxyOf({
      base: 10,
      add(a, b) {
        return this.base + a + b;
      },
    });
    const sums = [
      api.add.call(api, 1, 2),
      api.add.apply(api, [1, 2]),
      api.add.bind(api)(1, 2),
      api.add.call({ base: 0 }, 1, 2),
    ];
    expect(await Promise.all(sums)).to.eql([13, 13, 13, 3]);
    expect(await proxyOf((a) => a).apply(null, [4])).to.equal(4);
  });

  it("read a property before a call that is made after the await has begun", async () => {
    const object = { count: 0, add: () => ++object.count };
    const api = proxyOf(object);
    const reading = (async () => await api.count)();
    await api.add();
    expect(await reading).to.equal(0);
  });

  it("show the target to typeof, in and instanceof", async () => {
    const { port1, port2 } = new MessageChannel();
    expose({ size: 4 }, port1);
    const api = wrap(port2, new Map());
    expect([typeof api, "size" in api, api instanceof Map, await api.size]).to.eql(["object", true, true, 4]);
  });
});

describe("stretto/comlink: values", () => {
  const builtIns = [...transferHandlers];
  afterEach(() => {
    for (const [name, handler] of builtIns) transferHandlers.set(name, handler);
    transferHandlers.delete("nested");
  });

  it("a proxy can be sent back, and passed on to a third party", async () => {
    class Counter {
      #count = 0;
      get [Comlink.proxyMarker]() {
        return true;
      }
      call() {
        return ++this.#count;
      }
    }
    const api = proxyOf({ create: () => new Counter(), use: (counter) => counter.call(), echo: (value) => value });
    const counter = await api.create();
    expect(await api.use(counter)).to.equal(1);
    expect(await proxyOf((other) => other.call())(proxy(counter))).to.equal(2);
    expect(await (await api.echo(counter)).call()).to.equal(3);
    expect(await wrap(await counter[createEndpoint]()).call()).to.equal(4);
  });

  it("a marked function keeps its properties, and a marked class takes new", async () => {
    const use = proxyOf(async (fn, Class) => [await fn(), await fn.label, await (await new Class(7)).value]);
    class Box {
      constructor(value) {
        this.value = value;
      }
    }
    expect(await use(proxy(Object.assign(() => 1, { label: "one" })), proxy(Box))).to.eql([1, "one", 7]);
  });

  it("the finalizer runs once for each proxy, after its calls", async () => {
    const log = [];
    let finalized;
    const object = proxy({
      work: () => sleep(20).then(() => log.push("work")),
      [finalizer]: () => finalized(log.push("end")),
    });
    const api = proxyOf(() => object);
    for (const each of [await api(), await api()]) {
      const { work } = each;
      work();
      each[releaseProxy]();
      await new Promise((resolve) => (finalized = resolve));
      expect(await codeOf(work())).to.equal("CLOSED");
    }
    expect(log).to.eql(["work", "end", "work", "end"]);
  });

  it("a result is moved, and a mark inside a value moves nothing", async () => {
    const [moved, kept] = [new Uint8Array(8), new Uint8Array(8)];
    const api = proxyOf({ moved: () => transfer(moved, [moved.buffer]), kept: () => [transfer(kept, [kept.buffer])] });
    expect([(await api.moved()).length, (await api.kept())[0].length]).to.eql([8, 8]);
    expect([moved.length, kept.length]).to.eql([0, 8]);
  });

  it("data that looks like the entry's own arrives as it is", async () => {
    const value = { "@stretto/comlink": "throw", value: { isError: false } };
    expect(await proxyOf((same) => same)(value)).to.eql(value);
  });

  it("what cannot be sent rejects its call", async () => {
    const api = proxyOf({ method() {}, weak: () => new WeakMap() });
    expect((await failureOf(api.method)).message).to.equal("Unserializable return value");
    expect(await codeOf(api.weak())).to.equal("NOT_CLONEABLE");
    expect(await codeOf(api.method(Symbol()))).to.equal("NOT_CLONEABLE");
  });

  it("an error keeps its class and its fields", async () => {
    const errors = [Object.assign(new RangeError("Far."), { limit: 3 }), new DOMException("Stop.", "AbortError")];
    const fail = proxyOf((index) => Promise.reject(errors[index]));
    expect(await failureOf(fail(0)))
      .to.be.instanceOf(RangeError)
      .and.include({ message: "Far.", limit: 3 });
    expect(await failureOf(fail(1)))
      .to.be.instanceOf(DOMException)
      .and.include({ name: "AbortError" });
  });

  it("the handler for throws can be built upon", async () => {
    const original = transferHandlers.get("throw");
    transferHandlers.set("throw", {
      ...original,
      serialize(thrown) {
        const [{ isError, value }] = original.serialize(thrown);
        return [{ isError, value: { ...value, length: thrown.value.message.length } }, []];
      },
    });
    const error = await failureOf(proxyOf(() => Promise.reject(new TypeError("Four")))());
    expect(error).to.be.instanceOf(Error).and.include({ name: "TypeError", message: "Four", length: 4 });
  });

  it("the handler for proxies can be replaced", async () => {
    let ports = 0;
    transferHandlers.set("proxy", {
      canHandle: (value) => value?.[Comlink.proxyMarker],
      serialize(value) {
        const { port1, port2 } = new MessageChannel();
        expose(value, port1);
        ports++;
        return [port2, [port2]];
      },
      deserialize: (port) => wrap(port),
    });
    expect(await proxyOf((fn) => fn(2))(proxy((a) => 2 * a))).to.equal(4);
    expect(ports).to.equal(1);
  });

  it("another handler can use that one, and gets a port from it", async () => {
    const { serialize, deserialize } = transferHandlers.get("proxy");
    transferHandlers.set("nested", {
      canHandle: (value) => !!value?.inner,
      serialize({ inner }) {
        const [port, transferables] = serialize(inner);
        expect(port).to.be.instanceOf(MessagePort);
        return [{ port }, transferables];
      },
      deserialize: ({ port }) => ({ inner: deserialize(port) }),
    });
    expect(await proxyOf(({ inner }) => inner.size)({ inner: new Set([1, 2]) })).to.equal(2);
  });
});

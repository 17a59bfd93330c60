// `wrap` and `expose` on each kind of endpoint but windows. These run in Node and in browsers, on mocha.
import { expose, finalizer, proxy, releaseProxy, transfer, wrap } from "/base/dist/esm/comlink.mjs";
import { adapterOf, codeOf, failureOf, proxyOf, sleep, startWorker } from "./fixtures/kit.js";

describe("stretto/comlink: workers", () => {
  it("can be wrapped twice, and one proxy outlasts the other", async () => {
    const worker = startWorker();
    const [first, second] = [wrap(worker), wrap(worker)];
    expect(await first.add(1, 2)).to.equal(3);
    first[releaseProxy]();
    expect(await second.add(3, 4)).to.equal(7);
  });

  it("can expose after they have called their creator, which can expose late too", async () => {
    const worker = startWorker("late");
    const api = wrap(worker);
    const sum = api.add(1, 2);
    await sleep(100);
    expose({ name: "creator", whenToExpose: () => sleep(20) }, worker);
    expect([await sum, await api.askCreator()]).to.eql([3, "creator"]);
  });

  it("outlive releaseProxy, and so do the objects that they have lent", async () => {
    const worker = startWorker();
    const api = wrap(worker);
    const counter = await api.createCounter(1);
    const said = new Promise((resolve) => adapterOf(worker).addEventListener("message", ({ data }) => resolve(data)));
    api[releaseProxy]();
    expect(await said).to.equal("finalized");
    await sleep(20);
    expect(await counter.next()).to.equal(2);
    expect(await codeOf(wrap(worker).add(1, 2))).to.equal("CLOSED");
  });

  it("reject their calls when they are terminated, those of lent objects too", async () => {
    const worker = startWorker();
    const api = wrap(worker);
    const counter = await api.createCounter(1);
    const pending = codeOf(api.never());
    worker.terminate();
    expect([await pending, await codeOf(api.add(1, 2)), await codeOf(counter.next())]).to.eql(
      Array(3).fill("WORKER_FAILED"),
    );
  });

  it("reject their calls when they throw as they start", async () => {
    expect(await codeOf(wrap(startWorker("throws")).add(1, 2))).to.equal("WORKER_FAILED");
  });

  for (const where of ["the creator's end", "the worker's end", "both ends"]) {
    it(`work both ways through an adapter at ${where}`, async () => {
      const name = where === "the creator's end" ? "plain" : "adapter";
      const worker = startWorker(name);
      const endpoint = where === "the worker's end" ? worker : adapterOf(worker);
      const api = wrap(endpoint);
      expect(await api.name).to.equal(name);
      expect(await (await api.createCounter(4)).next()).to.equal(5);
      expose({ name: "creator" }, endpoint);
      expect(await api.askCreator()).to.equal("creator");
    });
  }
});

describe("stretto/comlink: ports", () => {
  it("stay open after releaseProxy for the calls and the objects that need them", async () => {
    const api = proxyOf({ create: () => proxy({ value: 1 }), slow: () => sleep(30).then(() => "done") });
    const lent = await api.create();
    const slow = api.slow();
    api[releaseProxy]();
    expect([await slow, await lent.value]).to.eql(["done", 1]);
  });

  it("take a new object in place of the old one", async () => {
    const { port1, port2 } = new MessageChannel();
    const api = wrap(port2);
    for (const value of [1, 2]) {
      expose({ value }, port1);
      expect(await api.value).to.equal(value);
    }
  });

  it("time out calls if nothing is exposed, never run those, and work once something is", async () => {
    const { port1, port2 } = new MessageChannel();
    const [api] = [wrap(port1), wrap(port2)];
    const { setTimeout } = globalThis;
    globalThis.setTimeout = (callback, ms) => setTimeout(callback, ms === 30_000 ? 1 : ms);
    const early = api.push("early");
    globalThis.setTimeout = setTimeout;
    expect(await codeOf(early)).to.equal("TIMEOUT");
    await sleep(50);
    const list = [];
    expose(list, port2);
    await api.push("late");
    expect(list).to.eql(["late"]);
  });
});

/** Two endpoints that deliver to each other at once, what `copy` makes of each message. */
function createPair(copy) {
  const ends = [new EventTarget(), new EventTarget()];
  ends.forEach((end, index) => {
    end.postMessage = (message) => ends[1 - index].dispatchEvent(new MessageEvent("message", { data: copy(message) }));
  });
  return ends;
}

describe("stretto/comlink: other endpoints", () => {
  it("a BroadcastChannel serves several callers, also with callbacks, and runs each call once", async () => {
    const channels = Array.from({ length: 4 }, () => new BroadcastChannel("several"));
    const [first, second] = channels.slice(2).map((channel) => wrap(channel));
    let runs = 0;
    const early = first(proxy(() => "first"));
    for (const channel of channels.slice(0, 2)) expose((callback) => ++runs && callback(), channel);
    expect(await Promise.all([early, second(proxy(() => "second"))])).to.eql(["first", "second"]);
    expect(runs).to.equal(2);
    channels[2].close();
    expect(await codeOf(first())).to.equal("CLOSED");
    for (const channel of channels) channel.close();
  });

  it("a BroadcastChannel rejects a call that moves a port, before the ends have met and after", async () => {
    const channels = [new BroadcastChannel("ports"), new BroadcastChannel("ports")];
    expose(() => "called", channels[0]);
    const api = wrap(channels[1]);
    for (const code of ["CLOSED", "NOT_CLONEABLE"]) {
      const { port1 } = new MessageChannel();
      expect(await codeOf(api(transfer(port1, [port1])))).to.equal(code);
      await sleep(0);
      expect(await api()).to.equal("called");
    }
    for (const channel of channels) channel.close();
  });

  it("one that delivers at once works, and is left with no listener after the release", async () => {
    const ends = createPair(structuredClone);
    const unheard = ends.map((end) => new Promise((resolve) => (end.removeEventListener = resolve)));
    let finalized = 0;
    expose({ echo: (value) => value, [finalizer]: () => finalized++ }, ends[0]);
    const api = wrap(ends[1]);
    expect(await api.echo(new Map([[1, 2n]]))).to.eql(new Map([[1, 2n]]));
    api[releaseProxy]();
    await Promise.all(unheard);
    expect(finalized).to.equal(1);
  });

  it("one that only carries JSON is refused", async () => {
    const ends = createPair((message) => JSON.parse(JSON.stringify(message)));
    expose(() => 1, ends[0]);
    const api = wrap(ends[1]);
    for (let call = 0; call < 2; call++) expect((await failureOf(api())).message).to.match(/only carries JSON/);
  });

  it("what is no endpoint is refused at once", () => {
    for (const value of [undefined, {}, { postMessage() {} }])
      expect(() => wrap(value)).to.throw(/must have postMessage/);
  });
});

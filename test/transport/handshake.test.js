import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { test } from "node:test";
import { Worker } from "node:worker_threads";
import { connect } from "stretto";

/** Two endpoints, between which each side's first `losses` messages with shared memory in them cannot be read. */
function lossyPair(losses) {
  const ends = [new EventTarget(), new EventTarget()];
  for (const [i, end] of ends.entries()) {
    let left = losses;
    end.start = () => {};
    end.postMessage = (data) => {
      const lost = data["@stretto"].shared && left-- > 0;
      setImmediate(() => ends[1 - i].dispatchEvent(new MessageEvent(lost ? "messageerror" : "message", { data })));
    };
  }
  return ends;
}

for (const [title, losses, transport] of [
  ["greetings that are lost by chance do not cost a link its shared memory", 2, "shared"],
  ["ends that can never read each other's memory meet by messages", Infinity, "message"],
]) {
  test(title, async (t) => {
    const alive = setInterval(() => {}, 1000);
    const links = lossyPair(losses).map((end) => connect(end, { expose: { add: (a, b) => a + b } }));
    t.after(() => Promise.all(links.map((link) => link.close())).finally(() => clearInterval(alive)));
    assert.deepEqual(await Promise.all(links.map((link) => link.call.add(1, 2))), [3, 3]);
    assert.deepEqual(
      links.map((link) => link.transport),
      [transport, transport],
    );
  });
}

test("a worker's error is reported even if its exit is held up", async () => {
  const worker = Object.assign(new EventEmitter(), { postMessage() {}, terminate() {} });
  const call = connect(worker, { startTimeout: 1000 }).call.add(1, 2);
  worker.emit("error", new Error("broken"));
  await assert.rejects(call, { code: "WORKER_FAILED", message: /broken/ });
});

test("ends meet though each app has listened for messages of its own first", async (t) => {
  const code = `
    const { parentPort } = require("node:worker_threads");
    parentPort.on("message", async (message) => {
      if (message === "start") (await import(${JSON.stringify(import.meta.resolve("stretto"))})).expose({ one: () => 1 });
    });
    parentPort.postMessage("loaded");`;
  const worker = new Worker(code, { eval: true });
  await once(worker, "message");
  const link = connect(worker, { startTimeout: 5000 });
  t.after(() => link.close());
  worker.postMessage("start");
  assert.equal(await link.call.one(), 1);
  await link.close();
  assert.equal(worker.listenerCount("message"), 0);
});

test("the handshake leaves no timer that keeps the process alive", async (t) => {
  const timers = () => process.getActiveResourcesInfo().filter((kind) => kind === "Timeout").length;
  const before = timers();
  const { port1, port2 } = new MessageChannel();
  const links = [connect(port1), connect(port2)];
  t.after(() => Promise.all(links.map((link) => link.close())));
  for (const link of links) link.ref();
  await Promise.all(links.map((link) => link.ready));
  assert.equal(timers(), before);
});

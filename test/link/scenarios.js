// One file for both threads. The main thread runs the scenario that its arguments name.
import { AsyncLocalStorage } from "node:async_hooks";
import { writeSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { connect, expose, transfer } from "stretto";
import { isMain, startWorker } from "../harness/worker-kinds.js";

const print = (text) => void writeSync(1, `${text}\n`);

if (isMain) {
  const [scenario, transport, kind] = process.argv.slice(2);
  const slowly = () => sleep(100, undefined, { ref: false }).then(() => print("answered"));
  const worker = startWorker(kind, import.meta.url);
  const printCode = (error) => print(error.code);
  const link = connect(worker, { transport, expose: { slowly } });
  const scenarios = {
    idle: async () => print(await link.call.add(1, 2)),
    unused() {},
    pending: async () => print(await link.call.later("late")),
    ready: () => link.ready.then(() => print("ready")),
    notify: () => link.notify.print("noted"),
    incoming: () => link.call.callSlowly(),
    async stream() {
      for await (const n of await link.call.count()) {
        print(await sleep(20, n, { ref: false }));
        if (n === 2) break;
      }
    },
    async port() {
      const { port1, port2 } = new MessageChannel();
      const ends = [connect(port1, { transport }), connect(port2, { transport })];
      await Promise.all(ends.map((end) => end.ready));
      print((await Promise.all([ends[0].close(), ends[1].closed]))[1].code);
    },
    async givenPort() {
      const direct = connect(await link.call.offerPort(), { transport });
      print(await direct.call.add(1, 2));
    },
    close: () => link.close().then(() => print("closed")),
    async session() {
      print(await link.call.later("late"));
      await link.close();
    },
    exit: () => link.call.exit().catch(printCode),
    crash: () => link.call.crash().catch(printCode),
    async killed() {
      await link.ready;
      const pending = link.call.later("late", 15_000);
      Object.getPrototypeOf(worker).terminate.call(worker);
      await pending.catch(printCode);
    },
    async terminate() {
      await link.call.add(1, 2);
      await worker.terminate();
      print("terminated");
    },
    async terminateBusy() {
      await link.ready;
      const pending = link.call.later("late", 15_000).catch((error) => error.code);
      await worker.terminate();
      print(await pending);
    },
    async terminateEarly() {
      await worker.terminate();
      print("terminated");
    },
    async ended() {
      await link.close();
      const other = startWorker(kind, import.meta.url);
      await other.terminate();
      await connect(other, { transport, startTimeout: 100 })
        .call.add(1, 2)
        .catch(() => print("rejected"));
    },
    callback: () => link.call.callBack(() => print("called back"), 15_000),
    async ref() {
      link.ref();
      await new Promise((resolve) => link.call.callBack(resolve, 100));
      print("called back");
      link.unref();
    },
    async signal() {
      const { signal } = new AbortController();
      print((await Promise.all(Array.from({ length: 100 }, () => link.with({ signal }).add(1, 2)))).length);
    },
    async context() {
      const storage = new AsyncLocalStorage();
      const inContext = (name) => storage.run(name, () => link.call.add(1, 2).then(() => storage.getStore()));
      print((await Promise.all([inContext("a"), inContext("b")])).join(" "));
    },
  };
  await scenarios[scenario]();
} else {
  await sleep(30);
  const link = expose({
    print,
    add: (a, b) => a + b,
    later: (value, ms = 100) => sleep(ms, value),
    exit: () => (globalThis.Deno ?? process).exit(3),
    crash: () =>
      new Promise(() =>
        setTimeout(() => {
          throw new Error("crashed");
        }),
      ),
    offerPort() {
      const { port1, port2 } = new MessageChannel();
      connect(port1, { expose: { add: (a, b) => a + b } });
      return transfer(port2, [port2]);
    },
    callSlowly: () => void link.call.slowly(),
    callBack: (callback, ms) => void setTimeout(callback, ms),
    *count() {
      for (let n = 0; ; n++) yield n;
    },
  });
}

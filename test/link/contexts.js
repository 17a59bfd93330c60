// One file for both threads. Prints which AsyncLocalStorage stores handlers and callbacks saw, in each scenario.
import { AsyncLocalStorage } from "node:async_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { connect, createPool, expose } from "stretto";
import { isMain, startWorker } from "../harness/worker-kinds.js";

const storage = new AsyncLocalStorage();
const store = () => storage.getStore() ?? "none";

if (isMain) {
  const [transport, wait] = process.argv.slice(2);
  const options = { transport, wait, expose: { store } };
  const spawn = () => startWorker("threads", import.meta.url);
  const asEach = (request) => Promise.all(["a", "b", "c"].map((user) => storage.run(user, request, user)));
  const seen = {};

  // Each is made while a request is being served, as one that is made on first use would be.
  const link = storage.run("first", () => connect(spawn(), options));
  const pool = storage.run("first", () => createPool(spawn, { ...options, size: 1 }));
  for (const [kind, { call }] of Object.entries({ link, pool })) {
    const scenarios = {
      "a callback": () => asEach(() => call.callBack(() => store())),
      "a callback, after an await": () => asEach(() => call.callBack(() => sleep(1).then(store))),
      "a callback that is called late": () => asEach(() => call.callBackLate(() => store())),
      "one function that every request sends": () => asEach(() => call.callBack(store)),
      "a generator that was sent": () => asEach(() => call.first(stores())),
      "the code after a call": () => asEach(() => call.store().then(store)),
      "a handler of the caller's thread": () => asEach(() => call.askHost()),
      "a handler after one that entered a store": () => asEach((user) => call.enter(user)),
      "a handler while others are in their stores": () => asEach((user) => call.runIn(user)),
    };
    for (const [name, scenario] of Object.entries(scenarios)) seen[`${kind}: ${name}`] = (await scenario()).join();
  }
  await asEach(() => link.call.keep(() => store()));
  seen["link: a callback that outlives its call"] = (await storage.run("d", () => link.call.callKept())).join();
  console.log(JSON.stringify(seen));
  await Promise.all([link.close(), pool.close()]);
} else {
  const kept = [];
  const link = expose({
    store,
    callBack: (callback) => callback(),
    callBackLate: (callback) => sleep(2).then(() => callback()),
    first: async (stream) => (await stream.next()).value,
    askHost: () => link.call.store(),
    keep: (callback) => void kept.push(callback),
    callKept: () => Promise.all(kept.map((callback) => callback())),
    enter(user) {
      const before = store();
      storage.enterWith(user);
      return before;
    },
    runIn(user) {
      const before = store();
      return storage.run(user, () => link.call.store().then(() => before));
    },
  });
}

function* stores() {
  yield store();
}

// One file for both threads. Prints the steps that a call costs each thread, in a short backlog and in a long one.
import { isMainThread, Worker } from "node:worker_threads";
import { takeCount } from "./counting.js";

const { connect, expose, transfer } = await import("stretto");

if (isMainThread) {
  // A spin's steps would count the time that it took.
  const link = connect(new Worker(new URL(import.meta.url)), { transport: process.argv[2], wait: "park" });
  const { signal } = new AbortController();
  const loads = {
    "a number": () => link.call.take(1),
    "a callback": () => link.call.take(() => {}),
    "a moved buffer": (buffer = new ArrayBuffer(8)) => link.call.take(transfer(buffer, [buffer])),
    "a shared buffer": () => link.call.take(new SharedArrayBuffer(8)),
    "a signal and a time-out": () => link.with({ signal, timeout: 3_600_000 }).take(1),
    "a signal that aborts"() {
      const controller = new AbortController();
      const call = link.with({ signal: controller.signal }).take(1);
      controller.abort("stop");
      return call.catch(() => {});
    },
  };

  async function stepsPerCall(load, backlog) {
    const flag = new Int32Array(new SharedArrayBuffer(4));
    await link.call.steps();
    takeCount();
    link.notify.hold(flag);
    const calls = Array.from({ length: backlog }, () => load());
    Atomics.store(flag, 0, 1);
    Atomics.notify(flag, 0);
    await Promise.all(calls);
    const worker = await link.call.steps();
    return { caller: takeCount().steps / backlog, worker: worker / backlog };
  }

  const found = {};
  for (const [name, load] of Object.entries(loads)) {
    found[name] = { short: await stepsPerCall(load, 100), long: await stepsPerCall(load, 5000) };
  }
  console.log(JSON.stringify(found));
  await link.close();
} else {
  expose({ take() {}, hold: (flag) => Atomics.wait(flag, 0, 0), steps: () => takeCount().steps }, { wait: "park" });
}

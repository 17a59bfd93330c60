// One file for both threads. Prints the modules that each loads, and the functions that one `add` call enters.
import { setImmediate as nextTurn } from "node:timers/promises";
import { isMainThread, Worker, workerData } from "node:worker_threads";
import { describeFunction, takeCount } from "./counting.js";

// While the clock is stopped its timers wait too, or on a slow machine one would add its functions to a call's.
const { setTimeout: setRealTimeout } = globalThis;
let dueTimers;
globalThis.setTimeout = (callback, ms) => setRealTimeout(() => (dueTimers ? dueTimers.push(callback) : callback()), ms);

const { connect, expose } = await import("stretto");

/** Words that count calls: those that the worker may answer, and those that it has answered. */
const ALLOWED = 0;
const ANSWERED = 1;

function raise(words, index) {
  Atomics.add(words, index, 1);
  Atomics.notify(words, index);
}

if (isMainThread) {
  const [transport, path] = process.argv.slice(2);
  const words = new Int32Array(new SharedArrayBuffer(8));
  const worker = new Worker(new URL(import.meta.url), { workerData: words });
  // "spin" is the path of a hot loop, whatever the number of cores.
  const link = connect(worker, { transport, wait: path === "awake" ? "spin" : "park" });
  const workerModules = await link.call.modules();
  const { modules } = takeCount();

  // With the clock stopped, and the two threads in lockstep, a call takes the same path on any machine.
  const time = performance.now();
  performance.now = () => time;
  dueTimers = [];
  const counts = [];
  for (let call = 0; call < 8; call++) {
    takeCount();
    const sum = link.call.add(1, 2);
    if (path === "asleep") await nextTurn();
    raise(words, ALLOWED);
    Atomics.wait(words, ANSWERED, call);
    if ((await sum) !== 3) throw new Error("The sum is wrong.");
    await nextTurn();
    counts.push(takeCount().entered);
  }
  delete performance.now;
  for (const callback of dueTimers) setRealTimeout(callback);
  dueTimers = undefined;
  // The first calls name the method, and make what later ones reuse.
  const later = counts.slice(4);
  const functions = later[0].map(describeFunction);
  console.log(JSON.stringify({ modules, workerModules, counts: later.map(({ length }) => length), functions }));
  await link.close();
} else {
  let calls = 0;
  expose({
    modules: () => takeCount().modules,
    add(a, b) {
      Atomics.wait(workerData, ALLOWED, calls++);
      setImmediate(raise, workerData, ANSWERED);
      return a + b;
    },
  });
}

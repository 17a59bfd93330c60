// One round of the soak: a pool with random settings, random calls and faults, and the account of every call.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { Worker } from "node:worker_threads";
import { createPool, release, remote, transfer } from "stretto";

const KEYS = 16;
const FAULTS_PER_ROUND = 3;
const MAX_WORKERS = 4096;
/** A round in which nothing settles for this long (ms) has lost a call. */
const PATIENCE = 30_000;

/** How a call can end, and the least and most times that it may then have run. */
const RUNS = {
  returned: [1, 1],
  threw: [1, 1],
  aborted: [0, 1],
  "aborted first": [0, 0],
  TIMEOUT: [0, 1],
  DEADLINE_MISSED: [0, 1],
  WORKER_FAILED: [0, 1],
  QUEUE_FULL: [0, 0],
  down: [0, 0],
};
export const OUTCOMES = Object.keys(RUNS);

const REASON = new Error("aborted by the soak");
const OUTAGE = new Error("the soak's database is down");

setFlagsFromString("--expose-gc");
const gc = runInNewContext("gc");

/** The bytes on this thread's heap, after finalizers have had their turn. */
async function heapBytes() {
  for (let pass = 0; pass < 3; pass++) await sleep(5).then(() => gc());
  return process.memoryUsage().heapUsed;
}

const shared = (Type, length) => new Type(new SharedArrayBuffer(length * Type.BYTES_PER_ELEMENT));

/** Makes `calls` calls. Resolves with the count of each outcome and of other events, and with the heap's size at its end. Throws the first discrepancy. */
export async function runRound(calls, transport, random) {
  const pick = (...choices) => choices[Math.floor(random() * choices.length)];
  const size = pick(1, 2, 2, 3);
  const scheduled = random() < 0.15;
  const options = {
    transport,
    size,
    minSize: pick(size, size, 0),
    strategy: pick("least-busy", "round-robin", "random"),
    maxQueue: pick(500, 2000, 5000),
    killAfter: pick(150, 150, Infinity),
    callsPerWorker: pick(1, 1, 4),
    retireAfter: pick(Infinity, Math.ceil(calls / 5)),
  };
  const memory = {
    runs: shared(Uint8Array, calls),
    latest: shared(Int32Array, KEYS),
    used: shared(Uint8Array, MAX_WORKERS),
    disorder: shared(Int32Array, 1),
  };
  const workers = [];
  const spawn = () => {
    const workerData = { ...memory, index: workers.length, scheduled };
    workers.push(new Worker(new URL("./workers/soak.js", import.meta.url), { workerData }));
    return workers.at(-1);
  };
  const events = { errors: 0, teardowns: 0, outages: 0, streams: 0, stubs: 0, lent: 0, disposed: 0 };
  let downUntil = 0;
  const pool = createPool(spawn, {
    ...options,
    setup: () => performance.now() < downUntil && Promise.reject(OUTAGE),
    teardown: (link) => link.call.ping().then(() => events.teardowns++),
    onWorkerError: () => events.errors++,
  });
  const keyed = Array.from({ length: KEYS }, (_, key) => pool.with({ key }));
  const outcomes = new Array(calls).fill(undefined);
  let settled = 0;
  let resumeAt = 0;
  let resume;
  let stop = new AbortController();

  function record(id, outcome) {
    outcomes[id] = outcome;
    if (++settled === resumeAt) resume();
  }

  /** Job options, and the outcome that they allow. */
  function chooseTerms(method) {
    if (method === "hangs") return [{ timeout: 300, deadline: 0 }, "TIMEOUT"];
    if (random() > 0.05) return [];
    if (random() < 0.01) return [{ signal: AbortSignal.abort(REASON) }, "aborted first"];
    return pick(
      [{ signal: stop.signal }, "aborted"],
      [{ signal: stop.signal, priority: pick(-1, 1) }, "aborted"],
      [{ deadline: 20 * random() }],
      [{ deadline: 20 * random(), onMiss: "drop" }, "DEADLINE_MISSED"],
      [{ timeout: 20 * random() }, "TIMEOUT"],
      [{ priority: pick(-1, 1, 2) }],
    );
  }

  function chooseMethod() {
    const dice = random();
    if (dice < 0.0002) return "slow";
    if (dice < 0.002) return pick("moved", "awaits");
    if (dice < 0.004) return pick("streams", "lends", "borrows");
    return dice < 0.03 ? pick("boxed", "throws") : "quick";
  }

  /** An object that the worker calls and releases. It must be disposed at most once, and not before that call. */
  function lendObject() {
    let isDisposed = false;
    events.lent++;
    return remote({
      isOpen: () => !isDisposed,
      [Symbol.dispose]() {
        events.disposed += isDisposed ? Infinity : 1;
        isDisposed = true;
      },
    });
  }

  /** Gets the number out of what a call has returned. Only the death of its worker may cut that short. */
  async function unwrap(method, value) {
    if (method === "lends") {
      events.stubs++;
      return value.get().finally(() => release(value));
    }
    events.streams++;
    const items = [];
    for await (const item of value) items.push(item);
    return items.length === 20 && items.every((item, index) => item === items[0] + index) ? items[0] : items;
  }

  function submit(id, method) {
    const key = random() < 0.02 ? Math.floor(random() * KEYS) : -1;
    const [terms, allowed] = chooseTerms(method);
    const methods = terms ? pool.with(key < 0 ? terms : { ...terms, key }) : (keyed[key] ?? pool.call);
    let argument = method === "boxed" ? { id } : id;
    if (method === "moved") {
      const ids = Int32Array.of(id);
      argument = transfer(ids, [ids.buffer]);
    }
    if (method === "borrows") argument = { id, object: lendObject() };
    const check = (value) =>
      record(id, value === 3 * id + 1 && method !== "throws" ? "returned" : `wrong result ${value}`);
    const checkCut = (error) => record(id, error?.code === "WORKER_FAILED" ? "returned" : `cut short by ${error}`);
    methods[method](argument, key).then(
      (value) =>
        method === "streams" || method === "lends" ? unwrap(method, value).then(check, checkCut) : check(value),
      (error) => {
        const code = error?.code;
        if (error?.cause === OUTAGE) record(id, "down");
        else if (method === "throws" && error === 3 * id + 1) record(id, "threw");
        else if (error === REASON && allowed?.startsWith("aborted")) record(id, allowed);
        else if (code && [allowed, "WORKER_FAILED", "QUEUE_FULL"].includes(code)) record(id, code);
        else record(id, `unexpected ${error?.stack ?? error} from ${method}`);
      },
    );
    if (method === "boxed") argument.id = -1;
  }

  /** One that has run nothing is spared: a pool whose first workers all die at their start rightly gives up. */
  function terminateOne() {
    pick(...workers.filter((worker, index) => worker.threadId > 0 && memory.used[index]))?.terminate();
  }

  /** No worker can start for a while, and all that have run anything die. */
  function startOutage() {
    if (!memory.used.includes(1)) return;
    events.outages++;
    downUntil = performance.now() + 600;
    for (const [index, worker] of workers.entries()) if (memory.used[index]) worker.terminate();
  }

  async function feed() {
    const faults = ["exits", "terminate", "outage", ...(options.killAfter < Infinity ? ["hangs"] : [])];
    for (let id = 0; id < calls; ) {
      // Most bursts fit the queue, and some overflow it.
      const room = options.maxQueue - (id - settled);
      const burst = random() < 0.05 ? room + 50 : room * random();
      for (const end = Math.min(id + burst + 1, calls); id < end; id++) {
        const fault = random() < FAULTS_PER_ROUND / calls ? pick(...faults) : undefined;
        if (fault === "terminate") terminateOne();
        if (fault === "outage") startOutage();
        submit(id, fault === "exits" || fault === "hangs" ? fault : chooseMethod());
      }
      if (random() < 0.3) {
        stop.abort(REASON);
        stop = new AbortController();
      }
      // It rejects only while the pool is down.
      while (await pool.capacity().catch(() => true)) await sleep(50);
      resumeAt = id - options.maxQueue / 2;
      await new Promise(settled < resumeAt ? (resolve) => (resume = resolve) : setImmediate);
    }
    const heap = await heapBytes();
    await pool.close();
    // The last item of a stream can be on its way to its loop as the pool's last worker ends.
    await sleep(0);
    return heap;
  }

  let watchdog;
  const stalled = new Promise((_, reject) => {
    let before = -1;
    watchdog = setInterval(() => {
      if (settled === before) reject(new Error(`Stalled at ${settled} of ${calls}: ${JSON.stringify(pool.stats())}`));
      before = settled;
    }, PATIENCE);
  });
  try {
    const heap = await Promise.race([feed(), stalled]);
    return { counts: account(outcomes, memory, pool.stats(), events), heap };
  } catch (error) {
    pool.close({ force: true });
    throw new Error(`With ${JSON.stringify({ ...options, scheduled })}: ${error.message}`, { cause: error });
  } finally {
    clearInterval(watchdog);
  }
}

function account(outcomes, { runs, disorder }, { completed, failed, queued, workers, deaths, rejected }, events) {
  const counts = Object.fromEntries(OUTCOMES.map((outcome) => [outcome, 0]));
  for (const [id, outcome] of outcomes.entries()) {
    const range = RUNS[outcome];
    if (!range || runs[id] < range[0] || runs[id] > range[1]) {
      assert.fail(`Call ${id} ran ${runs[id]} times, and ended as: ${outcome ?? "never settled"}`);
    }
    counts[outcome]++;
  }
  assert.equal(disorder[0], 0, "calls with one key ran out of order");
  // A promise hides a second settling, but the pool's own counts would show it.
  const admitted = outcomes.length - counts.QUEUE_FULL - counts["aborted first"];
  assert.deepEqual([completed, rejected, queued, workers], [counts.returned, counts.QUEUE_FULL, 0, 0]);
  // A call that finds the pool down is not admitted, and one that is waiting as it goes down was.
  assert(
    completed + failed <= admitted && completed + failed >= admitted - counts.down,
    "calls settled twice or never",
  );
  const { errors, lent, disposed, ...others } = events;
  assert(errors >= deaths, "a death was not reported");
  assert(disposed <= lent, "an object was disposed twice");
  assert(deaths > 0 || counts.WORKER_FAILED === 0, "calls failed though no worker died");
  return { ...counts, deaths, ...others, disposed };
}

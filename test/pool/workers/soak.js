import { workerData } from "node:worker_threads";
import { currentJob, expose, release, remote } from "stretto";
import { createScheduler } from "stretto/scheduler";

/** By call, how often it ran. By key, the latest call. By worker, whether it has run any. And the calls out of order. */
const { runs, latest, used, disorder, index, scheduled } = workerData;

function begin(id, key) {
  used[index] = 1;
  Atomics.add(runs, id, 1);
  if (key >= 0 && Atomics.exchange(latest, key, id) > id) Atomics.add(disorder, 0, 1);
  return 3 * id + 1;
}

const api = {
  quick: begin,
  ping() {},
  streams(id, key) {
    const first = begin(id, key);
    return (function* () {
      for (let i = 0; i < 20; i++) yield first + i;
    })();
  },
  lends(id, key) {
    const result = begin(id, key);
    return remote({ get: () => result });
  },
  async borrows({ id, object }, key) {
    const result = begin(id, key);
    return (await object.isOpen().finally(() => release(object))) ? result : "disposed too soon";
  },
  boxed: ({ id }, key) => begin(id, key),
  moved: (ids, key) => begin(ids[0], key),
  async awaits(id, key) {
    const result = begin(id, key);
    await new Promise(setImmediate);
    return result;
  },
  slow(id, key) {
    const result = begin(id, key);
    const job = currentJob();
    for (const end = performance.now() + 2; performance.now() < end && !job.aborted; );
    return result;
  },
  throws(id, key) {
    throw begin(id, key);
  },
  exits(id, key) {
    begin(id, key);
    process.exit(1);
  },
  hangs(id, key) {
    begin(id, key);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  },
};

expose(api, { scheduler: scheduled ? createScheduler() : undefined });

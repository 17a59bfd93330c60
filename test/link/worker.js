// The worker of the tests that run in the test's own process.
import { spawnSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { workerData } from "node:worker_threads";
import { expose, transfer } from "stretto";
import { HOLDS, raise } from "../contract/guarantees-kit.js";

const never = () => new Promise(() => {});

const STUCK = {
  "a loop"() {
    for (;;);
  },
  "a loop of microtasks": async () => {
    for (;;) await undefined;
  },
  "Atomics.wait": () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0),
  // Nothing can end a thread in here. The child lives for as long as the file does.
  "native code": (file) =>
    spawnSync(process.execPath, [
      "-e",
      "setInterval(() => fs.existsSync(process.argv[1]) || process.exit(), 20)",
      file,
    ]),
  "a notification that never ends": never,
  "a clean-up that never ends": () => void link.closed.then(never),
};

const ENDS = {
  exits: () => process.exit(0),
  throws() {
    throw new Error("thrown after sending");
  },
  blocks: () => HOLDS.blocks(workerData.release),
};

const moved = (value) => transfer(value, [value]);

const VALUES = {
  text: () => "x".repeat(100),
  "a port": () => moved(new MessageChannel().port1),
  "17 MiB": () => moved(new ArrayBuffer(17 << 20)),
};

const link = expose({
  echo: (value) => value,
  ignore() {},
  never,
  fail() {
    throw new RangeError("planned");
  },
  hold: (flag) => void Atomics.wait(flag, 0, 0),
  stick(how, flag, file) {
    raise(flag);
    return STUCK[how](file);
  },
  flood(count, length, how, sent) {
    // From a timer, so that the error is an uncaught one.
    setTimeout(() => {
      for (let n = 0; n < count; n++) link.notify.take(n, "x".repeat(length));
      raise(sent);
      ENDS[how]();
    });
  },
  async awaitClosed(flag) {
    await link.closed;
    await sleep(20);
    raise(flag);
  },
  cleanUpAfterAwait(flag) {
    void this.awaitClosed(flag);
  },
  cleanUpInThen: (flag) => void link.closed.then(() => sleep(20)).then(() => raise(flag)),
});

if (workerData?.connected) HOLDS.blocks(workerData.connected);
if (workerData?.atStart) {
  const { count, how, second = "text", sent } = workerData.atStart;
  for (let n = 0; n < count; n++) link.notify.take(n, VALUES[n === 1 ? second : "text"]());
  if (sent) raise(sent);
  ENDS[how]();
}

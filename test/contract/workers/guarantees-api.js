import { expose } from "stretto";
import { env, sleep } from "../../harness/kit.js";
import { busyFor } from "../classes.js";
import { BURST, HOLDS, microtasks, raise, rows, sendBurst } from "../guarantees-kit.js";

const ENDS = {
  exits: () => (env.node ? process.exit(3) : self.close()),
  throws() {
    throw new Error("thrown after sending");
  },
};

/** The ways to attach a clean-up to the end of a link. */
const CLEAN_UPS = {
  "then, synchronous": (closed, flag) =>
    closed.then(() => {
      busyFor(10);
      raise(flag);
    }),
  "then, asynchronous": (closed, flag) => closed.then(() => sleep(10).then(() => raise(flag))),
  "a chain": (closed, flag) => closed.then(() => sleep(10)).finally(() => sleep(5).then(() => raise(flag))),
};

export function serve(options) {
  const log = [];
  const strays = [];
  const link = expose(
    {
      add: (a, b) => a + b,
      raise,
      rows,
      log: () => log.splice(0),
      never: () => new Promise(() => {}),
      hold: (how, flag) => HOLDS[how](flag),
      async rowsLater(length) {
        await microtasks(3);
        return rows(length);
      },
      burstThenHold(how, flag, callback) {
        sendBurst(callback ?? link.notify.take);
        return HOLDS[how](flag);
      },
      reportThenHold(how, flag, callback) {
        (callback ?? link.notify.take)();
        return HOLDS[how](flag);
      },
      *itemThenHold(how, flag) {
        yield "first";
        yield HOLDS[how](flag);
      },
      burstThenEnd(how, length) {
        sendBurst(link.notify.take);
        setTimeout(ENDS[how]);
        return rows(length);
      },
      reportThenExit(callback, flag) {
        callback("callback").catch(() => {});
        link.call.take("call").catch(() => {});
        link.notify.take("notification");
        raise(flag);
        ENDS.exits();
      },
      exit: ENDS.exits,
      take(number, _value, flag) {
        log.push(number);
        if (number === BURST - 1) raise(flag);
      },
      ignore() {},
      async step(name, depth) {
        log.push(`start ${name}`);
        await microtasks(depth);
        log.push(`end ${name}`);
      },
      stepBack: (depths, callback) => Promise.all(depths.map((depth, n) => (callback ?? link.call.step)(n, depth))),
      /** From now on no call seems late here, however long this thread has had to wait for a core. */
      turnClockBack() {
        let time = performance.now();
        performance.now = () => (time -= 60_000);
      },
      rowsThenRaise(length, flag) {
        setTimeout(raise, 0, flag);
        return rows(length);
      },
      async raiseLater(flag) {
        await sleep(10);
        raise(flag);
      },
      onClosed: (how, flag) => void CLEAN_UPS[how](link.closed, flag),
      /** Returns how many slow items it made before a timer got its turn. */
      *quickThenSlow(quick, most) {
        for (let n = 0; n < quick; n++) yield n;
        let hasFired = false;
        setTimeout(() => (hasFired = true));
        let slow = 0;
        for (; slow < most && !hasFired; slow++) yield busyFor(3);
        return slow;
      },
      watchStrays() {
        if (env.webWorkers) addEventListener("unhandledrejection", (event) => strays.push(String(event.reason)));
        else process.on("unhandledRejection", (reason) => strays.push(String(reason)));
      },
      async strays() {
        // An unhandled rejection is reported in a later task.
        await sleep(0);
        await sleep(0);
        return strays;
      },
      callAndForget: (callback) => void callback(),
      callAndAwait: (callback) => callback().catch((error) => error.code),
      pending: () => link.stats().pending,
    },
    options,
  );
}

import { currentJob, expose } from "stretto";
import { gc, sleep } from "../../harness/kit.js";
import { classes, HttpError } from "../classes.js";
import { raise } from "../guarantees-kit.js";
import { table } from "../values-kit.js";

const log = [];
let flag;
let kept;

function decodeMoney(cents) {
  if (flag) raise(flag);
  return classes.Money.decode(cents);
}

const link = expose(
  {
    echo: (value) => value,
    record: (value) => void log.push(Array.isArray(value) ? value.length : value),
    log: () => log,
    table,
    tableWithJunk: (length) => ({ rows: [...table(length), { owner: Symbol("junk") }] }),
    *tables(length) {
      yield table(length);
      yield "after";
    },
    raiseOnMoney(given) {
      flag = given;
    },
    callLast: (list) => list.at(-1)("called"),
    handles: () => link.stats().handles,
    async read(stream, count) {
      const items = [];
      for await (const item of stream) if (items.push(item) === count) break;
      return items;
    },
    waitFor: (signal) =>
      new Promise((resolve) => {
        link.notify.listening();
        signal.addEventListener("abort", () => resolve(signal.reason));
      }),
    look: (signal) => [signal instanceof AbortSignal, signal.aborted, signal.reason],
    keep(signal) {
      kept = [];
      signal.addEventListener("abort", () => kept.push(signal.reason));
    },
    kept: () => kept,
    ownSignal: () => currentJob().signal,
    gc,
    async failWithSubclass() {
      await sleep(0);
      throw Object.assign(new (class Gone extends HttpError {})("gone"), { status: 410, socket: new WeakMap() });
    },
  },
  { classes: { ...classes, Money: { ...classes.Money, decode: decodeMoney } } },
);

import { currentJob, currentLink, onRelease, release, remote, transfer } from "stretto";
import { gc, sleep } from "../../harness/kit.js";

export const DISPOSE = Symbol.dispose ?? Symbol.for("Symbol.dispose");
const ASYNC_DISPOSE = Symbol.asyncDispose ?? Symbol.for("Symbol.asyncDispose");

const log = [];
const kept = [];
const listeners = new Set();

class Base {
  inherited() {
    return `${this.sql} from the base`;
  }
  get secret() {
    log.push("getter");
    return () => "secret";
  }
}

class Statement extends Base {
  #rows = [1, 2, 3];
  hidden = { reveal: () => "hidden" };
  columns = remote({ count: () => 4 });

  constructor(sql) {
    super();
    this.sql = sql;
  }
  all() {
    return this.#rows;
  }
  bind(...rows) {
    this.#rows = rows;
    return this;
  }
  async slow(gate) {
    await gate();
    log.push(`slow ${this.sql}`);
  }
  *rows() {
    try {
      for (;;) yield* this.#rows;
    } finally {
      log.push(`rows ${this.sql}`);
    }
  }
  terms() {
    const { priority, name } = currentJob();
    return { priority, name };
  }
  never() {
    return new Promise(() => {});
  }
  double(bytes) {
    const doubled = bytes.map((n) => n * 2);
    return transfer(doubled, [doubled.buffer]);
  }
  note(text) {
    log.push(text);
  }
  [Symbol.dispose]() {
    log.push(`dispose ${this.sql}`);
  }
}

const common = remote(new Statement("common"));
const todos = remote(Object.assign(new Statement("todos"), { length: () => 7, "with.dot": () => "dotted" }));
const self = Math.random();

export const api = {
  gc,
  log: () => log,
  self: () => self,
  handles: () => currentLink().stats().handles,
  todos,
  getTodos: () => todos,
  unmarked: { add: () => "reached", inner: remote({ add: () => "reached" }) },
  get lazy() {
    log.push("getter");
    return todos;
  },
  "a.b": () => "dotted",
  prepare: (sql) => remote(new Statement(sql)),
  common: () => common,
  isCommon: (value) => value === common,
  sqlOf: ({ list: [statement] }) => [statement.sql, self],
  echo: (value) => value,
  keep: (value) => kept.push(value) - 1,
  callKept: (index, name, ...args) => kept[index][name](...args),
  async readAndRelease(stub) {
    await sleep(5);
    return stub.read().finally(() => release(stub));
  },
  releaseKept: (index) => release(kept[index]),
  builtIns: () => [remote(new Map([[1, "one"]])), remote([3, 1, 2]), remote(Object.freeze({ frozen: () => true }))],
  callable: () => remote(Object.assign((n) => n + 1, { twice: (n) => n * 2 })),
  unsendable: () => [common, Symbol("no")],
  closing: (done) => remote({ [ASYNC_DISPOSE]: () => sleep(20).then(() => Atomics.add(done, 0, 1)) }),
  watch(listener) {
    listeners.add(listener);
    onRelease(listener, () => {
      listeners.delete(listener);
      log.push("unwatched");
    });
  },
  listeners: () => listeners.size,
  async askBack() {
    const link = currentLink();
    await undefined;
    return [await link.call.who(), currentLink()];
  },
  fail() {
    throw new RangeError("from the worker");
  },
  never: () => new Promise(() => {}),
  exit: () => (globalThis.process ? process.exit(3) : close()),
};

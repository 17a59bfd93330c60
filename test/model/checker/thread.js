// Finds a thread's next operation. JavaScript cannot pause a call, so the thread is run again from its start, is fed
// the results of the operations that it has made so far, and is cut off at the first new one.
import { setImmediate } from "node:timers/promises";
import { running, SharedBuffer } from "./memory.js";

const CUT_OFF = Symbol("cut off");
/** A timer of this many ms or more only keeps a process alive. */
const NEVER = 2 ** 30;

/** The content of a graph of objects, as text. Functions and shared views do not change, so they add nothing. */
function describe(value, seen) {
  if (typeof value === "function") return "f";
  if (typeof value !== "object" || value === null) return String(value);
  if (value.cell) return value.cell(0);
  if (seen.has(value)) return "^";
  seen.add(value);
  if (value instanceof Map || value instanceof Set) return describe([...value], seen);
  if (value instanceof ArrayBuffer) return `[${new Uint8Array(value)}]`;
  return `{${Object.values(value).map((item) => describe(item, seen))}}`;
}

/** A message as text: JSON, and buffers. Private ones are copied, and shared ones stay shared. */
function serialize(message) {
  return JSON.stringify(message, (_, value) => {
    if (value instanceof SharedBuffer) return { shared: [value.byteLength, value.name] };
    return value instanceof ArrayBuffer ? { copied: [...new Int32Array(value)] } : value;
  });
}

function deserialize(text) {
  return JSON.parse(text, (_, value) => {
    if (value?.shared) return new SharedBuffer(...value.shared);
    return value?.copied ? Int32Array.from(value.copied).buffer : (value ?? undefined);
  });
}

/** One run of a thread. A thread's body gets it as `t`. */
export class Run {
  /** This thread's clock. Only time-outs and timers move it. */
  clock = 0;
  /** Takes each message that is posted to this thread. */
  onMessage = () => {};
  /** Once the body has returned, says whether the thread has all that it waits for. */
  isDone = () => true;
  /** The callbacks of the open `waitAsync` calls, by ticket. */
  waits = new Map();
  #timers = new Map();
  #microtasks = [];
  #name;
  #results;
  #position = 0;
  #buffers = 0;
  #alone = false;
  #checkpoint;
  #kept;
  #outcome;

  constructor(name, results) {
    this.#name = name;
    this.#results = results;
  }

  /** Runs `action` with no other thread in between: for setting up what is not under test. */
  alone(action) {
    this.#alone = true;
    const result = action();
    this.#alone = false;
    return result;
  }

  /** Promises that what the thread does from here on depends only on `state`. Histories that agree on it are merged. */
  checkpoint(...state) {
    if (this.#position < this.#results.length) return;
    const host = [this.clock, [...this.waits.keys()].sort(), [...this.#timers.keys()], this.#microtasks.length];
    this.#checkpoint = describe([host, state], new Set());
  }

  /** Makes a checkpoint of `state` whenever the event loop is idle. */
  keep(...state) {
    this.#kept = state;
  }

  /** Posts a message to a thread's port. */
  post(to, data) {
    this.perform({ kind: "post", to, data: serialize(data) });
  }

  /** Handles a message that waits on the port, with no event loop. Returns whether there was one. */
  receive(handler) {
    const data = this.perform({ kind: "receive" });
    if (data !== undefined) handler(deserialize(data));
    return data !== undefined;
  }

  perform(operation) {
    if (this.#position < this.#results.length) return this.#results[this.#position++];
    this.#outcome ??= { operation, alone: this.#alone, checkpoint: this.#checkpoint };
    throw CUT_OFF;
  }

  newBufferName() {
    return `${this.#name}${this.#buffers++}`;
  }

  wait(cell, value, ms) {
    if (!this.perform({ kind: "wait", cell, value, ticket: -1, timed: ms < NEVER })) return "not-equal";
    const verdict = this.perform({ kind: "sleep" });
    if (verdict === "timed-out") this.clock += ms;
    return verdict;
  }

  waitAsync(cell, value, ms) {
    const ticket = freeKey(this.waits);
    if (!this.perform({ kind: "wait", cell, value, ticket, timed: ms < NEVER })) {
      return { async: false, value: "not-equal" };
    }
    const wait = { due: this.clock + ms, callbacks: [] };
    this.waits.set(ticket, wait);
    // biome-ignore lint/suspicious/noThenProperty: a real promise would turn the cut-off into an unhandled rejection
    return { async: true, value: { then: (callback) => wait.callbacks.push(callback) } };
  }

  soon(callback) {
    this.#microtasks.push(callback);
  }

  setTimeout(callback, ms = 0) {
    const timer = freeKey(this.#timers);
    if (ms >= NEVER) return -1;
    this.#timers.set(timer, { callback, due: this.clock + ms });
    return timer;
  }

  clearTimeout(timer) {
    this.#timers.delete(timer);
  }

  /** Runs the body and then the event loop. Resolves with `{ operation, alone, checkpoint }` or `{ error }`. */
  async next(body, shipped) {
    running.thread = this;
    let returned = false;
    let promised = false;
    let result;
    const fail = (error) => {
      this.#outcome ??= { error };
    };
    const succeed = (value) => {
      returned = true;
      result = value;
    };
    try {
      const value = body(this, shipped);
      promised = value instanceof Promise;
      if (promised) value.then(succeed, fail);
      else succeed(value);
      for (;;) {
        while (this.#microtasks.length > 0) this.#microtasks.shift()();
        if (promised) await setImmediate();
        if (this.#outcome) break;
        if (this.#kept) this.checkpoint("idle", this.#kept);
        const done = returned && this.isDone();
        this.#dispatch(this.perform({ kind: "idle", timers: [...this.#timers.keys()], done, result }));
      }
    } catch (error) {
      fail(error);
    }
    return this.#outcome;
  }

  #dispatch(event) {
    const [kind, detail] = JSON.parse(event);
    if (kind === "message") return this.onMessage(deserialize(detail));
    const open = kind === "timer" ? this.#timers : this.waits;
    const { due, callback, callbacks = [callback] } = open.get(detail);
    open.delete(detail);
    if (kind !== "ok") this.clock = Math.max(this.clock, due);
    for (const each of callbacks) each(kind);
  }
}

function freeKey(map) {
  let key = 0;
  while (map.has(key)) key++;
  return key;
}

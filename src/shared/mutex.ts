import { FOR_SERVERS } from "../core/build.ts";
import { advice, StrettoError } from "../core/errors.ts";
import { badOption } from "../core/options.ts";
import { threads } from "../core/platform.ts";
import { perThread } from "../core/thread.ts";
import { allocate, FIRST, open, Structure } from "./structure.ts";
import { block, park, wake } from "./waiting.ts";

// FIRST is the id of the thread that holds the lock, or 0. Any thread may change it from 0, and only the holder back.

/**
 * This thread's id. It is never 0, which means unlocked, and all copies of the package in a thread share it. It is
 * random where the platform has no usable id: browsers give none, and Deno gives all its web workers 0.
 */
const threadId = /* @__PURE__ */ perThread(
  "thread",
  () => ~((FOR_SERVERS && threads?.threadId) || Math.random() * 2 ** 31),
);

/**
 * A lock that one thread holds at a time. It is not reentrant, and not fair. In browsers and Deno it tells threads
 * apart by a random 31-bit number, which two have one chance in two billion of sharing.
 */
export class Mutex extends Structure {
  readonly #words: Int32Array;
  readonly #thread = threadId();

  /** Makes a mutex that is unlocked. */
  constructor();
  constructor(words = allocate("Mutex", 1)) {
    super(words);
    this.#words = words;
  }

  /** Opens the `buffer` of a mutex. Throws `BAD_OPTION` for any other. */
  static from(buffer: SharedArrayBuffer): Mutex {
    return Reflect.construct(Mutex, [open(buffer, "Mutex")]);
  }

  /** Takes the lock if it is free, and returns whether it did. */
  tryLock(): boolean {
    return !Atomics.compareExchange(this.#words, FIRST, 0, this.#thread);
  }

  /**
   * Blocks until it has the lock. Returns false if `timeout` ms pass first. Throws `DEADLOCK` if this thread has it.
   */
  lock(timeout?: number): boolean {
    if (Atomics.load(this.#words, FIRST) === this.#thread) {
      throw new StrettoError("DEADLOCK", `This thread holds the Mutex.${advice("Use lockAsync().")}`);
    }
    return block(this.#words, () => this.tryLock(), timeout, "lock");
  }

  /** Like `lock`, without blocking the thread. If this thread has the lock, it waits for the `unlock`. */
  lockAsync(timeout?: number): Promise<boolean> {
    return park(this.#words, () => this.tryLock(), timeout);
  }

  /** Gives the lock up. Throws `BAD_OPTION` unless this thread has it. */
  unlock(): void {
    if (Atomics.compareExchange(this.#words, FIRST, this.#thread, 0) !== this.#thread) {
      throw badOption("This thread does not hold the Mutex.");
    }
    wake(this.#words);
  }
}

interface Waiter {
  resolve(): void;
  reject(error: unknown): void;
  next: Waiter | undefined;
}

/** Lets callers wait for room, first come, first served. */
export class Capacity {
  readonly #hasRoom: () => boolean;
  #first: Waiter | undefined;
  #last: Waiter | undefined;
  #waking = false;

  constructor(hasRoom: () => boolean) {
    this.#hasRoom = hasRoom;
  }

  wait(): Promise<void> {
    return new Promise((resolve, reject) => {
      const waiter = { resolve, reject, next: undefined };
      if (this.#last) this.#last.next = waiter;
      else this.#first = waiter;
      this.#last = waiter;
      this.check();
    });
  }

  /** Call whenever there may be more room. */
  check(): void {
    if (this.#first && !this.#waking && this.#hasRoom()) this.#wake();
  }

  fail(error: unknown): void {
    while (this.#first) this.#shift(this.#first).reject(error);
  }

  #shift(first: Waiter): Waiter {
    this.#first = first.next;
    if (!this.#first) this.#last = undefined;
    return first;
  }

  /**
   * Wakes the waiters one at a time, and gives each a few microtasks in which to make its call. If all were woken at
   * once, each would count on the same free place in the queue.
   */
  async #wake(): Promise<void> {
    this.#waking = true;
    while (this.#first && this.#hasRoom()) {
      this.#shift(this.#first).resolve();
      for (let i = 0; i < 8; i++) await undefined;
    }
    this.#waking = false;
  }
}

import { after } from "../core/platform.ts";
import type { Channel } from "./channel.ts";

/** Without shared memory, frames are known only as they arrive. They get up to this many timer ticks to stop coming. */
const MAX_TICKS_TO_LISTEN = 20;

/**
 * Lets what has already come be delivered before a time-out is believed. A thread that was busy finds its timers and
 * its frames due together, and an answer that came in time must win.
 */
export class CatchUp {
  readonly #channel: Channel;
  /** The callbacks for the next round. One round at a time serves any number of them. */
  #waiting: Array<() => void> = [];
  #isUnderWay = false;

  constructor(channel: Channel) {
    this.#channel = channel;
  }

  /** Calls back once every frame that the peer has sent so far has been delivered, or the link has ended. */
  add(callback: () => void): void {
    this.#waiting.push(callback);
    if (!this.#isUnderWay) this.#run();
  }

  async #run(): Promise<void> {
    const channel = this.#channel;
    const { inbox } = channel;
    const latest = (): number => (inbox.taken + inbox.backlog()) | 0;
    const tick = (): Promise<void> => new Promise((resolve) => after(0, resolve));
    this.#isUnderWay = true;
    while (this.#waiting.length > 0) {
      const callbacks = this.#waiting;
      this.#waiting = [];
      channel.peek();
      let last = latest();
      for (let ticks = 0; channel.transport !== "shared" && ticks < MAX_TICKS_TO_LISTEN; ticks++) {
        await tick();
        if (latest() === last) break;
        last = latest();
      }
      while (((last - inbox.taken) | 0) > 0 && inbox.backlog() > 0) await tick();
      for (const callback of callbacks) callback();
    }
    this.#isUnderWay = false;
  }
}

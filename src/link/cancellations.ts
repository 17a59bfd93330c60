import { CANCEL, CLOSE, SENDER_EXITS } from "../protocol.ts";
import { peerBlockedOn } from "../transport/blocker.ts";
import type { Channel } from "../transport/channel.ts";
import { CANCELLABLE_IDS, CANCELLED, CLOSED, FAILED, STATE } from "../transport/memory.ts";

/**
 * Lets a cancel or a close overtake the frames in front of it, so that a call that waits never starts, and a handler
 * that holds the thread can hear of it. The news goes by shared memory, or else is read off frames as they arrive.
 */
export class Cancellations {
  /** The ids of this end's calls that are cancelled and not yet answered. */
  readonly sent: Set<number> = new Set();
  readonly #channel: Channel;
  /** For each id of the peer's, how many `CANCEL` frames have arrived and wait for their turn. */
  readonly #arrived = new Map<number, number>();
  #isClosing = false;
  #isPeerExiting = false;

  constructor(channel: Channel) {
    this.#channel = channel;
  }

  /** Notes whether one of this end's calls is cancelled. */
  mark(id: number, isCancelled: boolean): void {
    if (isCancelled) this.sent.add(id);
    else if (!this.sent.delete(id)) return;
    const { own } = this.#channel;
    if (own && id < CANCELLABLE_IDS) Atomics[isCancelled ? "or" : "xor"](own, CANCELLED + (id >> 5), 1 << id);
  }

  /** Looks at a frame ahead of its turn. */
  preview(kind: number, id: number): void {
    if (kind === CLOSE && id === SENDER_EXITS) this.#isPeerExiting = true;
    else if (kind === CLOSE) this.#isClosing = true;
    else if (kind === CANCEL) this.#arrived.set(id, (this.#arrived.get(id) ?? 0) + 1);
  }

  /** A `CANCEL` has had its turn. The id's next call comes after it, and must not be taken for cancelled. */
  delivered(id: number): void {
    const left = (this.#arrived.get(id) ?? 0) - 1;
    if (left > 0) this.#arrived.set(id, left);
    else this.#arrived.delete(id);
  }

  /** From now on, every call counts as cancelled. */
  end(): void {
    this.#isClosing = true;
  }

  /** Whether the peer is known to have given up on a call. For the id 0: whether it has closed the link. */
  isCancelled(id: number): boolean {
    const { own, peer } = this.#channel;
    if (this.#isClosing || (own && Atomics.load(own, STATE) === CLOSED)) return true;
    if (id < 0) return peerBlockedOn(this.#channel) !== id;
    if (peer && id < CANCELLABLE_IDS) return (Atomics.load(peer, CANCELLED + (id >> 5)) & (1 << id)) !== 0;
    return this.#arrived.size > 0 && this.#arrived.has(id);
  }

  /** The same, by all that has reached this thread. The peer's end counts too, though it keeps no plain call from starting. */
  hasByNow(id: number): boolean {
    if (!this.#channel.peer || id >= CANCELLABLE_IDS) this.#channel.peek();
    return this.#isPeerExiting || this.#channel.state === FAILED || this.isCancelled(id);
  }
}

import { CANCEL, CLOSE, SENDER_EXITS } from "../protocol.ts";
import { peerBlockedOn } from "../transport/blocker.ts";
import type { Channel } from "../transport/channel.ts";
import { CANCELLABLE_IDS, CANCELLED, CLOSED, FAILED, STATE } from "../transport/memory.ts";

/**
 * Tells this end of a cancel or a close before the frames in front of it have been handled. So a cancelled call that is
 * still waiting never starts, and a handler in a synchronous loop can see its abort. With shared memory the caller sets
 * a bit for the call. Without it, `preview` sees each frame as it arrives on the port.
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

  /**
   * A `CANCEL` frame has been handled, so it stops counting. The peer may reuse the id, and that later call must not be
   * taken for cancelled.
   */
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

  /**
   * Like `isCancelled`, but first reads the port where a cancel could be waiting there. It is also true if the peer is
   * exiting or has failed. `isCancelled` is not, since a call without job options still starts after its sender's exit.
   */
  hasByNow(id: number): boolean {
    if (!this.#channel.peer || id >= CANCELLABLE_IDS) this.#channel.peek();
    return this.#isPeerExiting || this.#channel.state === FAILED || this.isCancelled(id);
  }
}

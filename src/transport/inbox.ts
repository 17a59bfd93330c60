import { type Memory, memoryOf } from "../codec/index.ts";
import { canWaitAsync } from "../core/platform.ts";
import { NEW_RING, type PostedFrame, type Receipt } from "../protocol.ts";
import { AWAKE, FIRST_RING_BYTES, ON_PORT, ON_WORD, PORT_READ, RING_READ, SENT, SLEEP } from "./memory.ts";
import { HEADER_BYTES, ID, KIND, LENGTH, type Ring, ringIn, STAMP, WRAPPED } from "./ring.ts";

/** The frame that an inbox has open. Its payload is good until `done`. */
export interface OpenFrame {
  readonly kind: number;
  readonly id: number;
  /** Undefined if the head and the arguments are the attachments. */
  readonly memory: Memory | undefined;
  readonly startAt: number;
  readonly attachments: unknown[] | undefined;
  /** Gives the frame's room back to the sender. */
  done(): void;
}

/** Takes the peer's frames in the order of their numbers, from its ring and from the port. */
export class Inbox implements OpenFrame {
  kind = 0;
  id = 0;
  memory: Memory | undefined = undefined;
  startAt = 0;
  attachments: unknown[] | undefined = undefined;
  /** How many bytes of the ring the open frame takes, or 0 if it came by the port. */
  length = 0;
  /** The number of the latest frame that is done. */
  taken = 0;
  receipt: Receipt = 0;
  /** Whether the last look found that the next frame has been sent, but is still on the port. */
  awaitsPort = false;
  /** The frames that came by the port, by number. */
  readonly #posted = new Map<number, PostedFrame>();
  #weight = 0;
  #block: Int32Array | undefined = undefined;
  #ring: Ring | undefined = undefined;
  /** The count of ring bytes, as `ring.ts` explains it. */
  #read = 0;
  /** Whether a `waitAsync` is open. It cannot be cancelled, so later sleeps reuse it. */
  #isWaiting = false;
  #sleep = ON_PORT;

  /** Starts to read the ring in the peer's block. */
  openRing(block: Int32Array, ringBytes: number = FIRST_RING_BYTES): void {
    this.#block = block;
    if (canWaitAsync()) this.#sleep = ON_WORD;
    this.#ring = ringIn(block.buffer, ringBytes);
  }

  /**
   * Keeps a frame that came by the port. Returns false for a duplicate: a frame that is sent during the handshake may
   * be posted twice.
   */
  add(frame: PostedFrame): boolean {
    const number = frame[0];
    if (((number - this.taken) | 0) <= 0 || this.#posted.has(number)) return false;
    this.#posted.set(number, frame);
    return true;
  }

  /**
   * How many frames are known to have been sent, and are not done. Frames from the port count only if the next one in
   * order is among them: during the handshake its sender may still hold that one, and none can be delivered before it.
   */
  backlog(): number {
    const announced = this.#block ? (Atomics.load(this.#block, SENT) - this.taken) | 0 : 0;
    return Math.max(announced, this.#posted.has((this.taken + 1) | 0) ? this.#posted.size : 0);
  }

  /** Opens the next frame, and returns true, if it is here. It may be called again for the same frame. */
  open(): boolean {
    const next = (this.taken + 1) | 0;
    this.awaitsPort = false;
    if (this.#posted.size > 0 && this.#posted.has(next)) return this.#openPosted(next);
    if (!this.#block || ((Atomics.load(this.#block, SENT) - next) | 0) < 0) return false;
    const { words, ringBytes, memory } = this.#ring as Ring;
    let place = this.#read & (ringBytes - 1);
    if (words[(place >> 2) + STAMP] !== ((next << 1) | 1)) {
      this.awaitsPort = true;
      return false;
    }
    if (words[(place >> 2) + LENGTH] === WRAPPED) {
      this.#read = (this.#read + ringBytes - place) | 0;
      place = 0;
    }
    this.kind = words[(place >> 2) + KIND];
    this.id = words[(place >> 2) + ID];
    this.length = words[(place >> 2) + LENGTH];
    this.memory = memory;
    this.startAt = place + HEADER_BYTES;
    return true;
  }

  done(): void {
    this.taken = (this.taken + 1) | 0;
    if (this.length > 0) {
      this.#read = (this.#read + this.length) | 0;
      if (this.#block) Atomics.store(this.#block, RING_READ, this.#read);
      return;
    }
    this.#posted.delete(this.taken);
    this.memory = this.attachments = undefined;
    this.receipt = (this.receipt + this.#weight) | 0;
    if (this.#block) Atomics.store(this.#block, PORT_READ, this.receipt);
  }

  /**
   * Goes to sleep on the event loop: `wake` is called, or a message arrives, once there is a frame or sooner. Returns
   * false, and does not sleep, if there already is one. `wake` must be the same function every time.
   */
  park(wake: () => void): boolean {
    const block = this.#block;
    if (!block) return !this.open();
    const sleep = this.#sleep;
    Atomics.store(block, SLEEP, sleep);
    if (this.open()) return false;
    if (sleep === ON_PORT || this.#isWaiting) return true;
    const wait = Atomics.waitAsync(block, SLEEP, ON_WORD);
    if (wait.async) {
      this.#isWaiting = true;
      wait.value.then(() => {
        this.#isWaiting = false;
        wake();
      });
    }
    return wait.async;
  }

  /** Whether spinning should stop: the peer has sent a frame that is not done, or there is no word to watch. */
  hasNews(): boolean {
    return !this.#block || Atomics.load(this.#block, SENT) !== this.taken;
  }

  /** Tells the peer that this end needs no waking. */
  unpark(): void {
    if (this.#block) Atomics.store(this.#block, SLEEP, AWAKE);
  }

  /** Drops all frames, and ends an open `waitAsync`, which would keep the memory alive. */
  close(): void {
    if (this.#block) Atomics.notify(this.#block, SLEEP);
    this.#block = this.#ring = this.memory = undefined;
    this.#posted.clear();
  }

  #openPosted(number: number): boolean {
    const frame = this.#posted.get(number) as PostedFrame;
    const payload = frame[5];
    this.kind = frame[1];
    this.id = frame[2];
    this.#weight = frame[3];
    this.memory = payload && memoryOf(payload);
    this.attachments = frame[6] ?? undefined;
    this.startAt = this.length = 0;
    if (this.kind !== NEW_RING) return true;
    this.#ring = ringIn(payload as SharedArrayBuffer, (payload as SharedArrayBuffer).byteLength);
    this.done();
    return this.open();
  }
}

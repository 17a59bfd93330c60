import type { Memory, Room } from "../codec/index.ts";
import { NEW_RING, PART, type PostedFrame, type Receipt, WEIGHT_BYTES } from "../protocol.ts";
import { AWAKE, FIRST_RING_BYTES, ON_WORD, PORT_READ, RING_READ, SENT, SLEEP } from "./memory.ts";
import { HEADER_BYTES, ID, KIND, LENGTH, type Ring, ringIn, STAMP, WRAPPED } from "./ring.ts";

/** A full ring is followed by one this many times as large, up to a limit. Past that, frames go by the port. */
const GROWTH = 4;
export const MAX_RING_BYTES: number = 8 * 1024 * 1024;
/**
 * A larger payload goes by the port, and so does a part that finds no room.
 * That way one large value does not leave a large ring behind.
 */
const MAX_RING_PAYLOAD = 256 * 1024;
/** A posted payload from this size on is transferred. A smaller one is cheaper to clone. */
const TRANSFER_BYTES = 16 * 1024;
/** An estimate of the bytes that a posted message takes beyond its known contents. Each attachment adds as much. */
const MESSAGE_BYTES = 256;

/** An encoded frame, and what must go beside it by the port. Without memory, the attachments are the whole frame. */
export interface Payload {
  readonly memory?: Memory | undefined;
  readonly startAt: number;
  readonly at: number;
  readonly attachments: unknown[] | undefined;
  readonly transfers?: unknown[] | undefined;
  /** The bytes that the attachments are known to hold. */
  readonly attachedBytes: number;
}

/** What an outbox needs of the port. */
export interface Poster {
  /** Throws, and posts nothing, if the frame cannot be cloned. */
  postFrame(frame: PostedFrame, transfer: unknown[] | undefined): void;
  /** Posts a message that only wakes the peer. */
  wakePeer(): void;
}

/**
 * Numbers one end's frames, and sends each by the ring or else by the port. It holds none back: once `send` has
 * returned, the peer can take the frame whatever this thread does next. It is also the room for the next payload.
 */
export class Outbox implements Room {
  memory: Memory | undefined = undefined;
  startAt = 0;
  limit = 0;
  /** An upper bound on the bytes of the posted frames that the peer has not taken. `queuedBytes` refreshes it. */
  postedBytes = 0;
  /** Whether a full ring may be followed by a larger one. */
  mayGrow = true;
  /**
   * Set by `send` as soon as the peer can take the frame. A stack overflow can make `send` throw before or after that.
   * To tell which, a caller clears this before `send`, and reads it after the throw.
   */
  isSent = false;
  readonly #poster: Poster;
  #block: Int32Array | undefined;
  #ring: Ring | undefined = undefined;
  #sent = 0;
  /** The count of ring bytes, as `ring.ts` explains it. */
  #written = 0;
  /** The weight of all posted frames, and the peer's receipt for them. */
  #posted = 0;
  #receipt: Receipt = 0;

  constructor(block: Int32Array | undefined, poster: Poster) {
    this.#block = block;
    this.#poster = poster;
  }

  /** Starts to use the block's ring. Call it once the peer has accepted the block. */
  openRing(ringBytes: number = FIRST_RING_BYTES): void {
    this.#use(ringIn((this.#block as Int32Array).buffer, ringBytes));
    Atomics.store(this.#block as Int32Array, SENT, this.#sent);
  }

  /** Sends a frame. Never waits. Only a full stack makes it throw once the frame is out. */
  send(kind: number, id: number, payload: Payload): void {
    const size = payload.at - payload.startAt;
    const needsPort = !this.#ring || payload.attachments || payload.transfers;
    if (needsPort || (payload.memory !== this.memory && !this.#copyIn(payload, size, kind))) {
      this.#post(kind, id, payload);
      this.isSent = true;
      return;
    }
    const { words } = this.#ring as Ring;
    const block = this.#block as Int32Array;
    const header = (this.startAt - HEADER_BYTES) >> 2;
    const length = HEADER_BYTES + ((size + 7) & -8);
    this.#sent = (this.#sent + 1) | 0;
    words[header + STAMP] = (this.#sent << 1) | 1;
    words[header + KIND] = kind;
    words[header + ID] = id;
    words[header + LENGTH] = length;
    words[header + (length >> 2) + STAMP] = 0;
    this.startAt += length;
    this.#written = (this.#written + length) | 0;
    Atomics.store(block, SENT, this.#sent);
    this.isSent = true;
    if (Atomics.load(block, SLEEP) !== AWAKE) this.wakePeer();
  }

  /** Wakes the peer if it sleeps. Call it only while there is a ring. */
  wakePeer(): void {
    const block = this.#block as Int32Array;
    const sleep = Atomics.exchange(block, SLEEP, AWAKE);
    if (sleep === ON_WORD) Atomics.notify(block, SLEEP);
    else if (sleep !== AWAKE) this.#poster.wakePeer();
  }

  /** Notes the peer's receipt. Receipts come by the port and by shared memory, so an old or repeated one is ignored. */
  acknowledge(receipt: Receipt): void {
    if (((receipt - this.#receipt) | 0) > 0) this.#receipt = receipt;
  }

  /** The bytes of the frames that the peer has not taken, as far as this end knows. */
  queuedBytes(): number {
    if (this.#ring) this.acknowledge(Atomics.load(this.#block as Int32Array, PORT_READ));
    this.postedBytes = ((this.#posted - this.#receipt) >>> 0) * WEIGHT_BYTES;
    return this.postedBytes + (this.#ring ? this.#unread() : 0);
  }

  /** Lets go of the ring. */
  close(): void {
    this.#block = this.#ring = this.memory = undefined;
    this.#receipt = this.#posted;
  }

  /** Counts the ring bytes that the peer has yet to pass, those of earlier rings too. It may be less by now. */
  #unread(): number {
    return (this.#written - Atomics.load(this.#block as Int32Array, RING_READ)) | 0;
  }

  #use(ring: Ring): void {
    this.#ring = ring;
    this.memory = ring.memory;
    this.#measureRoom(ring);
  }

  /** Sets `startAt` and `limit` to the space for the next payload, and returns the free bytes of the whole ring. */
  #measureRoom({ ringBytes }: Ring): number {
    const place = this.#written & (ringBytes - 1);
    const free = ringBytes - this.#unread();
    this.startAt = place + HEADER_BYTES;
    this.limit = Math.min(place + free, ringBytes) - HEADER_BYTES;
    return free;
  }

  /** Copies in a payload that outgrew its room. Returns false if there is no room for it in any ring. */
  #copyIn({ memory, startAt: start, at }: Payload, size: number, kind: number): boolean {
    if (size > MAX_RING_PAYLOAD) return false;
    while (!this.#makeRoom(this.#ring as Ring, size)) {
      if (kind === PART || !this.#grow(this.#ring as Ring)) return false;
    }
    this.memory?.bytes.set((memory as Memory).bytes.subarray(start, at), this.startAt);
    return true;
  }

  #makeRoom(ring: Ring, size: number): boolean {
    const free = this.#measureRoom(ring);
    if (this.startAt + size <= this.limit) return true;
    const place = this.startAt - HEADER_BYTES;
    const skipped = ring.ringBytes - place;
    if (skipped + size + 2 * HEADER_BYTES > free) return false;
    ring.words[(place >> 2) + STAMP] = ((this.#sent + 1) << 1) | 1;
    ring.words[(place >> 2) + LENGTH] = WRAPPED;
    this.#written = (this.#written + skipped) | 0;
    this.#measureRoom(ring);
    return true;
  }

  #grow({ ringBytes }: Ring): boolean {
    if (ringBytes >= MAX_RING_BYTES || !this.mayGrow) return false;
    const buffer = new SharedArrayBuffer(ringBytes * GROWTH);
    const ring = ringIn(buffer, buffer.byteLength);
    this.#postNumbered(NEW_RING, 0, 0, buffer, undefined, undefined);
    this.#use(ring);
    return true;
  }

  #post(
    kind: number,
    id: number,
    { memory, startAt: start, at, attachments, transfers, attachedBytes }: Payload,
  ): void {
    const buffer = memory?.bytes.slice(start, at).buffer;
    const bytes = at - start + attachedBytes + MESSAGE_BYTES * (1 + (attachments?.length ?? 0));
    const transfer = at - start < TRANSFER_BYTES ? transfers : [buffer, ...(transfers ?? [])];
    this.#postNumbered(kind, id, Math.ceil(bytes / WEIGHT_BYTES), buffer, attachments, transfer);
  }

  /** Gives a frame the next number and posts it. It needs no `wakePeer`, since the message itself wakes the peer. */
  #postNumbered(
    kind: number,
    id: number,
    weight: number,
    buffer: ArrayBufferLike | undefined,
    attachments: unknown[] | undefined,
    transfer: unknown[] | undefined,
  ): void {
    const number = (this.#sent + 1) | 0;
    if (this.#ring) this.acknowledge(Atomics.load(this.#block as Int32Array, PORT_READ));
    this.#poster.postFrame([number, kind, id, weight, 0, buffer, attachments], transfer);
    this.#sent = number;
    this.#posted = (this.#posted + weight) | 0;
    this.postedBytes += weight * WEIGHT_BYTES;
    if (this.#ring) Atomics.store(this.#block as Int32Array, SENT, number);
  }
}

import { type Decoder, notReceivable } from "../codec/index.ts";
import { MessageChannel } from "../core/globals.ts";
import { BUFFER_LOST, BUFFER_SEEN } from "../protocol.ts";
import type { Wire } from "./wire.ts";

/*
 * A shared buffer goes by the port once. After that both ends know it by a number, and it crosses in a few bytes.
 *
 * Either end may name the buffer at any time, so each must be able to produce it even after its own code has dropped
 * it, and yet the memory must be freed once both have. So each end keeps a second SharedArrayBuffer object on the same
 * memory, and watches the one that its code sees. When that is collected, it tells the peer how often the buffer has
 * crossed. If both have lost it and their counts agree, no mention of it is in flight, and both forget it.
 */
interface Entry {
  /** Above 0 if this end sent the buffer first. The peer knows it by the negative. */
  readonly id: number;
  /** The object that this thread's code sees. */
  visible: WeakRef<SharedArrayBuffer> | undefined;
  /**
   * Keeps the memory alive once `visible` is collected. It is the same object as `visible` until `#mirror` has
   * delivered a second one.
   */
  spare: SharedArrayBuffer;
  /**
   * The wires on which the peer needs only the buffer's number: 1 for the main wire, 2 for replies to blocking calls.
   */
  known: number;
  sent: number;
  received: number;
  /** The peer's counts when it last lost the buffer. */
  peerSent: number;
  peerReceived: number;
}

const BOTH_WIRES = 3;

/** The shared buffers that have crossed a link. */
export class Buffers {
  readonly #wire: Wire;
  readonly #byId = new Map<number, Entry>();
  readonly #byBuffer = new WeakMap<SharedArrayBuffer, Entry>();
  readonly #collector = new FinalizationRegistry((id: number) => this.#collected(id));
  /**
   * A channel from this thread to itself. Posting a buffer through it gives a second object on the same memory.
   * Safari's structuredClone would copy the memory.
   */
  #mirror: MessageChannel | undefined;
  #lastId = 0;

  constructor(wire: Wire) {
    this.#wire = wire;
  }

  get size(): number {
    return this.#byId.size;
  }

  /** Writes a buffer's number, and attaches the buffer unless the peer is sure to have it when it reads this frame. */
  writeReference(buffer: SharedArrayBuffer, wire: Wire): void {
    const entry = this.#byBuffer.get(buffer) ?? this.#add(++this.#lastId, buffer, 0);
    const { known } = entry;
    const bit = wire.isForReplies ? 2 : 1;
    wire.encoder.value(entry.id);
    wire.encoder.uint(known & bit);
    if (!(known & bit)) wire.encoder.attach(buffer);
    entry.known |= bit;
    entry.sent++;
    wire.undo.push(() => {
      entry.known = known;
      entry.sent--;
    });
  }

  /** Reads what `writeReference` wrote. */
  readReference(decoder: Decoder): SharedArrayBuffer {
    const id = -(decoder.value() as number);
    const attached = (decoder.uint() ? undefined : decoder.attachment()) as SharedArrayBuffer;
    let entry = this.#byId.get(id);
    if (!entry) {
      // The platform failed to deliver the attached buffer, in this frame or in the earlier one that introduced it.
      if (!attached) {
        decoder.failure ??= [notReceivable()];
        throw decoder.failure[0];
      }
      entry = this.#add(id, attached, BOTH_WIRES);
      this.#wire.post(BUFFER_SEEN, 0, id);
    }
    entry.known = BOTH_WIRES;
    entry.received++;
    return entry.visible?.deref() ?? this.#show(entry);
  }

  /** The peer has the buffer that it knows by this id. */
  seen(id: number): void {
    const entry = this.#byId.get(-id);
    if (entry) entry.known = BOTH_WIRES;
  }

  /** The peer's code has lost the buffer that it knows by this id. */
  lost(id: number, sent: number, received: number): void {
    const entry = this.#byId.get(-id);
    if (!entry) return;
    entry.peerSent = sent;
    entry.peerReceived = received;
    this.#forgetIfUnused(entry);
  }

  end(): void {
    this.#byId.clear();
    this.#mirror?.port1.close();
  }

  /**
   * The peer's counts start at 0 like this end's. So if the buffer's frame is never sent, the counts agree, and the
   * entry is deleted without a `BUFFER_LOST` from the peer.
   */
  #add(id: number, buffer: SharedArrayBuffer, known: number): Entry {
    const entry = { id, visible: undefined, spare: buffer, known, sent: 0, received: 0, peerSent: 0, peerReceived: 0 };
    this.#byId.set(id, entry);
    this.#show(entry);
    return entry;
  }

  /** Makes the spare the object that this thread's code sees, and posts it through the mirror to get a new spare. */
  #show(entry: Entry): SharedArrayBuffer {
    const { id, spare } = entry;
    entry.visible = new WeakRef(spare);
    this.#byBuffer.set(spare, entry);
    this.#collector.register(spare, id);
    this.#mirror ??= this.#openMirror();
    this.#mirror.port2.postMessage([id, spare]);
    return spare;
  }

  #openMirror(): MessageChannel {
    const mirror = new MessageChannel();
    mirror.port1.onmessage = ({ data: [id, spare] }) => {
      const entry = this.#byId.get(id);
      if (entry) entry.spare = spare;
    };
    (mirror.port1 as { unref?(): void }).unref?.();
    return mirror;
  }

  #collected(id: number): void {
    const entry = this.#byId.get(id);
    if (!entry || entry.visible?.deref()) return;
    entry.visible = undefined;
    this.#wire.post(BUFFER_LOST, 0, [id, entry.sent, entry.received]);
    this.#forgetIfUnused(entry);
  }

  #forgetIfUnused({ id, visible, sent, received, peerSent, peerReceived }: Entry): void {
    if (!visible && sent === peerReceived && received === peerSent) this.#byId.delete(id);
  }
}

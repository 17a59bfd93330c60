import { type Classes, createEncoder, createScale, type Encoder, memoryOf, type Room } from "../codec/index.ts";
import { FOR_SERVERS } from "../core/build.ts";
import { advice, unsupported } from "../core/errors.ts";
import { soon } from "../core/platform.ts";
import { CANCEL, LAST_ANSWER, LAST_CALL, PART, RETURN, THROW, UNSENDABLE } from "../protocol.ts";
import { CANCELLABLE_IDS } from "../transport/memory.ts";
import type { Payload } from "../transport/outbox.ts";

/** Where a wire's frames go. */
export interface Sink {
  readonly room: Room;
  /** Told of each frame before it is written. */
  prepare?(): void;
  /** Returns false if nobody is there to take the frame. If it throws, nothing was sent. */
  send(kind: number, id: number, payload: Payload): boolean;
}

/**
 * Writes a value that crosses by reference, and returns false for any other. With `isTrial` it only gives the answer.
 */
type WriteReference = (value: object, wire: Wire, isTrial: boolean) => boolean;

/** What each attachment is taken to weigh in the size that `send` returns. */
const ATTACHMENT_WEIGHT = 1 << 16;

/** Turns values into frames. Replies to blocking calls overtake other frames, and so have a wire of their own. */
export class Wire {
  readonly encoder: Encoder;
  /** Whether this is the wire of those replies. */
  readonly isForReplies: boolean;
  /** What to take back if the frame being written is not sent. */
  readonly undo: Array<() => void> = [];
  /** The id of the call being written, or 0 for any other frame. */
  callId = 0;
  readonly #sink: Sink;
  readonly #weigh: ReturnType<typeof createScale>;
  /** The parts of the frame being written that are not sent yet, and the bytes of all its parts. */
  #parts: Pick<Payload, "memory" | "startAt" | "at">[] = [];
  #partBytes = 0;
  #kind = 0;
  #isWriting = false;
  /**
   * Set from a frame's failure until `#takeBack` has finished. If the stack is full, `#takeBack` may throw too, and the
   * next `send` then runs it again.
   */
  #isSpoiled = false;

  constructor(
    sink: Sink,
    blocking: boolean,
    classes: Classes | undefined,
    maxBytes: number,
    writeReference: WriteReference,
  ) {
    this.#sink = sink;
    this.isForReplies = blocking;
    this.#weigh = createScale(!classes);
    this.encoder = createEncoder({
      classes,
      maxBytes,
      inline: blocking,
      writeHandle: (value, isTrial) => writeReference(value, this, isTrial),
      onPart: () => this.#takePart(),
    });
  }

  /** Sends a frame, and returns roughly its size. If it throws, nothing was sent, and the link is as it was. */
  send(kind: number, id: number, head: unknown, args?: unknown[]): number {
    if (this.#isWriting) {
      throw unsupported(`A getter cannot use the link that is reading it.${advice("Read the value first.")}`);
    }
    if (this.#isSpoiled) this.#takeBack();
    const { encoder, undo } = this;
    let isSent = false;
    this.#isWriting = true;
    this.#kind = kind;
    if (FOR_SERVERS) this.callId = kind <= LAST_CALL ? id : 0;
    try {
      const { room } = this.#sink;
      if (FOR_SERVERS) this.#sink.prepare?.();
      const size = room.memory ? 0 : this.#sendUnencoded(kind, id, head, args);
      isSent = size > 0;
      if (isSent) return size;
      encoder.message(room, head, args, id >= 0 && kind <= LAST_ANSWER);
      if (this.#parts.length > 0) this.#sendParts();
      // An id this high has no cancel bit in shared memory. A dummy attachment makes the frame go by the port, where
      // the peer sees it as it arrives, ahead of the frames in front of it.
      if (kind === CANCEL && id >= CANCELLABLE_IDS) encoder.attach(0);
      isSent = this.#sink.send(kind, id, encoder);
      return this.#partBytes + encoder.at - encoder.startAt + (encoder.attachments?.length ?? 0) * ATTACHMENT_WEIGHT;
    } finally {
      this.#isWriting = false;
      if (isSent) {
        encoder.clear();
        this.#partBytes = 0;
        if (undo.length > 0) undo.length = 0;
      } else {
        this.#isSpoiled = true;
        this.#takeBack();
      }
    }
  }

  /** Sends a frame that must go out, without its head if that cannot be sent. Never throws. */
  post(kind: number, id: number, head?: unknown): void {
    if (this.#isWriting) soon(() => this.post(kind, id, head));
    else if (!this.#trySend(kind, id, head)) this.#trySend(kind, id, undefined);
  }

  /** Answers a call. What cannot be sent turns into an error, so the caller always hears. Never throws. */
  answer(kind: number, id: number, value: unknown): void {
    try {
      this.send(kind, id, value);
    } catch (error) {
      if (!this.#trySend(kind === RETURN ? UNSENDABLE : THROW, id, error)) this.post(UNSENDABLE, id);
    }
  }

  /** Undoes a frame that was not sent. If the peer has parts of it, an empty part tells it to drop them. */
  #takeBack(): void {
    this.encoder.rollback();
    while (this.undo.length > 0) this.undo.pop()?.();
    this.#parts = [];
    if (this.#partBytes > 0) this.#sink.send(PART, 0, { startAt: 0, at: 0, attachments: [], attachedBytes: 0 });
    this.#partBytes = 0;
    this.#isSpoiled = false;
  }

  /**
   * Takes a finished part from the encoder. Parts of plain data are sent at once, so that the peer decodes while this
   * end encodes. From the first handle, attachment or transfer on, parts are held until the whole frame is encoded. So
   * if a later value cannot be sent, the peer has got no handle, and no buffer has been detached.
   */
  #takePart(): void {
    const { memory, startAt, at, attachments, moved } = this.encoder;
    const { buffer, length } = memory.bytes.slice(startAt, at);
    this.#parts.push({ memory: memoryOf(buffer), startAt: 0, at: length });
    this.#partBytes += length;
    if (!attachments && moved.size + this.undo.length === 0) this.#sendParts();
  }

  /**
   * Sends the parts that were held. All attachments go with the first, so if the platform refuses one, none of these
   * parts has been sent.
   */
  #sendParts(): void {
    const { encoder } = this;
    for (const part of this.#parts.splice(0)) {
      const { attachments, transfers, attachedBytes } = encoder;
      this.#sink.send(PART, this.#kind, { ...part, attachments, transfers, attachedBytes });
      encoder.attachments = encoder.transfers = undefined;
      encoder.attachedBytes = 0;
    }
  }

  /** Posts a small, plain frame as it is, for the platform to clone. Returns its size, or 0 if it has to be encoded. */
  #sendUnencoded(kind: number, id: number, head: unknown, args: unknown[] | undefined): number {
    const attachedBytes = this.#weigh(head, args);
    if (attachedBytes > this.encoder.maxBytes) return 0;
    try {
      this.#sink.send(kind, id, { startAt: 0, at: 0, attachments: args ? [head, args] : [head], attachedBytes });
      return attachedBytes;
    } catch {
      // The platform refuses a proxy, which the codec can read.
      return 0;
    }
  }

  #trySend(kind: number, id: number, head: unknown): boolean {
    try {
      return this.send(kind, id, head) > 0;
    } catch {
      return false;
    }
  }
}

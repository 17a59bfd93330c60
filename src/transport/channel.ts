import type { Room } from "../codec/index.ts";
import { FOR_SERVERS } from "../core/build.ts";
import { sharedMemoryProblem } from "../core/capabilities.ts";
import { rootContext, runInCopy } from "../core/context.ts";
import type { StrettoError } from "../core/errors.ts";
import { threads } from "../core/platform.ts";
import { after } from "../core/timers.ts";
import { CALLBACK, ITEM, PART, type PortMessage, RETURN, type ReplyAttachments, WEIGHT_BYTES } from "../protocol.ts";
import type { AnyEndpoint } from "./endpoint.ts";
import { Inbox, type OpenFrame } from "./inbox.ts";
import type { OnGone } from "./liveness.ts";
import { ACCEPTED, allocateBlock, CLOSED, FAILED, REFUSED, STATE, setState, WAITING } from "./memory.ts";
import { Outbox, type Payload } from "./outbox.ts";
import { Port } from "./port.ts";
import { IN_OWN_TASK, IN_TASK, ON_STACK, type Source, threadPump } from "./pump.ts";
import { Spinner, type WaitMode } from "./spinner.ts";

/** How frames travel: through shared memory, or as messages. */
export type Transport = "shared" | "message";

/** What a channel reports. None of these may throw. */
export interface ChannelEvents {
  /** The peer is there, with this limit on the bytes of a message. */
  met(limit: number): void;
  /** The transport is settled. */
  opened(transport: Transport): void;
  /** Called as soon as a frame arrives by the port, before its turn, so that a cancel can overtake other frames. */
  preview(kind: number, id: number): void;
  /** Whether Node must stay alive for the link. */
  isBusy(): boolean;
  /** The peer is gone, and all that it sent has been delivered. */
  gone: OnGone;
  /** This thread is about to end. */
  ending: OnGone;
}

/**
 * One step of the pump delivers a run of results, or of stream items, up to this many bytes. Delivering those runs none
 * of the app's code, so microtasks need not run between them.
 */
const BATCH_BYTES = 16 * 1024;
/** A peer may post as fast as this end reads, so one look at the port takes no more messages than this. */
const MAX_PEEKED = 100_000;
/**
 * Without shared memory, a `Receipt` goes along with the next frame. If no frame is sent, it is posted alone, once it
 * acknowledges `RECEIPT_BYTES` or has waited for `RECEIPT_DELAY` ms.
 */
const RECEIPT_BYTES = 1024 * 1024;
const RECEIPT_DELAY = 250;

/** Ordered frames between two threads, by shared memory where that proves to work and by messages elsewhere. */
export class Channel implements Source {
  readonly port: Port;
  readonly outbox: Outbox;
  readonly inbox: Inbox = new Inbox();
  /** The room for the next frame's payload. */
  readonly room: Room;
  readonly spinner: Spinner;
  /** This end's block of shared memory, and the peer's. */
  own: Int32Array | undefined;
  peer: Int32Array | undefined = undefined;
  transport: Transport | undefined = undefined;
  /**
   * Turns spinning off. A pool sets it, at both ends, while its busy workers fill the cores or its calls are made by
   * separate events. Spinning would then only take a core from other threads.
   */
  crowded = false;
  isAwake = false;
  /** Whether this thread is in a blocking call on this link. */
  isBlocked = false;
  /** The latest attachments that have come for a reply to a blocking call. The `Blocker` takes them from here. */
  replyAttachments: ReplyAttachments | undefined = undefined;
  /** Why the peer is gone. Its last frames may still be being delivered. */
  goneError: StrettoError | undefined = undefined;
  /**
   * Handles a frame. Set it right after construction. It must call the frame's `done`, and returns whether another
   * frame is likely to follow soon.
   */
  takeFrame!: (frame: OpenFrame) => boolean;
  readonly #events: ChannelEvents;
  readonly #pump = threadPump();
  #expectsFrame = false;
  /** The latest receipt that the peer was sent, and whether a timer will send the next. */
  #receiptSent = 0;
  #isReceiptDue = false;
  /** The `STATE` to store in the peer's block. It is kept, since `hangUp` may be called before that block arrives. */
  #verdict = ACCEPTED;
  #hasMet = false;
  #isClosed = false;

  constructor(endpoint: AnyEndpoint, share: boolean, wait: WaitMode, limit: number, events: ChannelEvents) {
    this.#events = events;
    this.spinner = new Spinner(wait);
    this.own = share && !sharedMemoryProblem() ? allocateBlock() : undefined;
    this.room = this.outbox = new Outbox(this.own, {
      postFrame: (frame, transfer) => {
        frame[4] = this.inbox.receipt;
        this.port.postFrame(frame, transfer);
        this.#receiptSent = frame[4];
      },
      wakePeer: () => this.#postReceipt(),
    });
    this.port = new Port(endpoint, this.own, limit, {
      met: (block, peerLimit) => {
        this.#accept(block);
        events.met(peerLimit);
        this.resume();
      },
      heard: () => this.open(),
      arrived: (message, inTask) => {
        this.#receive(message);
        if (inTask && !this.peer) this.#deliverInTask();
        else this.#pump.wake(this, inTask ? IN_TASK : ON_STACK);
      },
      gone: (error) => this.fail(error),
      ending: events.ending,
    });
    // Firefox cannot read shared memory from a port whose other end has closed, so a new ring could be lost there.
    this.outbox.mayGrow = !this.port.makesRoute;
  }

  /** What the peer has stored in `STATE` of this end's block. `REFUSED` if this end has no block. */
  get state(): number {
    return this.own ? Atomics.load(this.own, STATE) : REFUSED;
  }

  /** Chooses between shared memory and messages, for good. Call it once the peer has had this end's greeting. */
  open(): void {
    if (this.transport || this.#isClosed) return;
    const { state } = this;
    this.port.useRoute();
    this.transport = state === WAITING || state === REFUSED ? "message" : "shared";
    if (this.transport === "shared") this.outbox.openRing();
    else this.own = undefined;
    this.#events.opened(this.transport);
    this.resume();
  }

  /**
   * Call just before a frame is encoded. Waking a thread takes longer than encoding does, so this wakes the peer early,
   * and the two overlap. It does so only while this end's spins succeed, which shows that a core is free.
   */
  prepare(): void {
    if (!FOR_SERVERS) return;
    try {
      if (!this.isAwake && this.outbox.memory && this.spinner.spinTime > 0 && this.spinner.waitsToSkip === 0)
        this.outbox.wakePeer();
    } catch {
      Promise.resolve().then(this.#wakeBothEnds);
    }
  }

  /** Sends a frame, or returns false if the channel is closed. Never blocks. If it throws, nothing was sent. */
  send(kind: number, id: number, payload: Payload): boolean {
    if (this.#isClosed) return false;
    if (!this.transport && this.peer) this.#openIfJudged();
    this.outbox.isSent = false;
    try {
      this.outbox.send(kind, id, payload);
      if (id > 0) this.#expectsFrame = true;
      if (this.isAwake) this.spinner.until = 0;
      else if (id > 0 && this.peer && !this.crowded && !this.spinner.skips()) this.#pump.wake(this, ON_STACK);
      else if (id >= 0) this.rest();
    } catch (error) {
      if (!this.outbox.isSent) throw error;
      Promise.resolve().then(this.#wakeBothEnds);
    }
    return true;
  }

  /**
   * Moves the messages that wait on the port into the inbox, and shows them to `preview`, but delivers none. It is for
   * code that cannot return to the event loop. It reads nothing in a browser.
   */
  peek(): void {
    for (let left = MAX_PEEKED; left > 0 && this.port.readWaiting(); left--);
    if (!this.transport && this.peer) this.#openIfJudged();
  }

  /** Has the pump look at this link. */
  resume(): void {
    this.#pump.wake(this, ON_STACK);
  }

  /** Lets Node exit or not, as the link's state demands. */
  rest(): void {
    if (threads && !this.#isClosed) this.port.hold(this.#events.isBusy());
  }

  /** Reports the peer as gone, once all that it sent has been delivered. */
  fail(error: StrettoError): void {
    this.goneError ??= error;
    this.resume();
  }

  /** Tells a peer that is blocked, or about to be, that no reply will come. */
  hangUp(failed: boolean): void {
    this.#verdict = failed ? FAILED : CLOSED;
    if (this.peer) setState(this.peer, this.#verdict);
  }

  /** Stops all traffic, and lets go of the memory. */
  close(): void {
    this.#isClosed = true;
    this.port.close();
    this.inbox.close();
    this.outbox.close();
    // `takeFrame` holds the decoder, and with it any value that has arrived only in part. Dropping it frees both.
    this.own = this.peer = this.replyAttachments = this.takeFrame = undefined as never;
  }

  poll(): boolean {
    const { inbox } = this;
    if (inbox.open()) return true;
    // Only Node can read a port without the event loop.
    while ((inbox.awaitsPort || this.goneError) && this.port.readWaiting()) if (inbox.open()) return true;
    return false;
  }

  deliver(): void {
    const { inbox } = this;
    const { kind } = inbox;
    if (!this.transport) this.#openIfJudged();
    let bytes = inbox.length;
    this.#expectsFrame = this.takeFrame(inbox);
    if (kind === RETURN || kind === ITEM) {
      while (bytes > 0 && bytes < BATCH_BYTES && this.#expectsFrame && inbox.open() && inbox.kind === kind) {
        bytes += inbox.length || BATCH_BYTES;
        this.#expectsFrame = this.takeFrame(inbox);
      }
    }
    if (!this.own && inbox.receipt !== this.#receiptSent) this.#oweReceipt();
  }

  isWorthSpinning(): boolean {
    return this.#expectsFrame && !!this.peer && !this.crowded && !this.inbox.awaitsPort && !this.goneError;
  }

  park(): boolean {
    if (!this.inbox.park(this.#wake)) return false;
    if (this.goneError && !this.#isClosed) {
      if (this.poll()) return false;
      this.#events.gone(this.goneError);
    }
    this.rest();
    return true;
  }

  readonly #wake = (): void => this.#pump.wake(this, IN_OWN_TASK);

  /**
   * Runs in a microtask after a stack overflow has interrupted the waking of the peer or of the pump, and does both.
   * Callers queue it with `Promise.resolve().then` and not with `soon`, as built-in functions need the least stack.
   */
  readonly #wakeBothEnds = (): void => {
    this.#postReceipt();
    this.resume();
  };

  /**
   * Without shared memory, most frames arrive in a `message` event of their own, with no microtask waiting. Such a
   * frame is delivered right there, without the pump.
   */
  #deliverInTask(): void {
    const { inbox } = this;
    // Parts of a large frame, and in Node callbacks (which is how a stream is read), can come in long runs. Node
    // delivers a thousand messages before it lets a timer in. So these are left to the pump, which gives timers a turn.
    if (inbox.open() && inbox.kind !== PART && !(FOR_SERVERS && threads && inbox.kind === CALLBACK)) {
      if (!FOR_SERVERS || inbox.kind === RETURN) this.deliver();
      else runInCopy(rootContext, this.deliver, this);
    }
    if (inbox.open()) this.resume();
    else this.rest();
  }

  /**
   * Opens the channel if the peer has already accepted or refused this end's block. The peer's next greeting would do
   * that too, but frames in the ring can overtake it, and the peer may be too busy with handlers to send it.
   */
  #openIfJudged(): void {
    if (this.state !== WAITING) this.open();
  }

  #accept(block: Int32Array | undefined): void {
    this.#hasMet = true;
    if (!block) this.own = undefined;
    else if (!this.own) setState(block, REFUSED);
    else {
      this.peer = block;
      this.inbox.openRing(block);
      setState(block, this.#verdict);
    }
  }

  #receive(message: PortMessage): void {
    if (typeof message === "number") this.outbox.acknowledge(message);
    else if (!Array.isArray(message)) this.replyAttachments = this.isBlocked ? message : undefined;
    // A frame that comes before any greeting is dropped. Its sender has kept it, and posts it again (`Port.postFrame`).
    else if (this.#hasMet && this.inbox.add(message)) {
      this.outbox.acknowledge(message[4]);
      this.#events.preview(message[1], message[2]);
    }
  }

  #postReceipt(): void {
    this.#receiptSent = this.inbox.receipt;
    if (!this.#isClosed) this.port.post(this.#receiptSent);
  }

  #oweReceipt(): void {
    if (((this.inbox.receipt - this.#receiptSent) >>> 0) * WEIGHT_BYTES >= RECEIPT_BYTES) this.#postReceipt();
    else if (!this.#isReceiptDue) {
      this.#isReceiptDue = true;
      const post = (): void => {
        this.#isReceiptDue = false;
        if (this.inbox.receipt !== this.#receiptSent) this.#postReceipt();
      };
      after(RECEIPT_DELAY, post, false);
    }
  }
}

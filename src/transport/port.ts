import { notReceivable } from "../codec/index.ts";
import { FOR_SERVERS } from "../core/build.ts";
import { advice, unsupported } from "../core/errors.ts";
import { MessageChannel } from "../core/globals.ts";
import { isDeno, isJavaScriptCore, needsPrivatePort, threads } from "../core/platform.ts";
import { realNow } from "../core/timers.ts";
import {
  CACHED,
  GOODBYE,
  type Greeting,
  LAST_STEP,
  type PortMessage,
  type PostedFrame,
  ROUTE,
  UNLOADING,
  VERSION,
  WEIGHT_BYTES,
} from "../protocol.ts";
import { cloneForLater, cloneRefused } from "./clone.ts";
import { holdForStart, renewUnref, watchLifeline } from "./deno.ts";
import { type AnyEndpoint, listen, listenMarked, postMarked, unrefIfUnheard } from "./endpoint.ts";
import {
  beforeThreadEnds,
  goneSoon,
  holdLife,
  intercept,
  linkClosed,
  type OnGone,
  watchEndpoint,
  watchLife,
} from "./liveness.ts";

/**
 * An early frame is one that is sent before the peer is known to listen. Up to this many bytes of them are posted at
 * once, and again when the peer does listen. Further ones are posted only then.
 */
const MAX_EAGER_BYTES = 16 * 1024 * 1024;
/** After this many unreadable greetings, the peer is taken to be in another process. */
const MAX_UNREADABLE = 4;

/** What a `Port` reports. */
export interface PortEvents {
  /** The peer is there, with the block that it offers and its limit on messages. Called once. */
  met(block: Int32Array | undefined, limit: number): void;
  /** The peer has had this end's offer. Called at least once, after `met`. */
  heard(): void;
  /** Whatever the peer posted. `inTask` says whether it has a task to itself, with no microtask waiting. */
  arrived(message: PortMessage, inTask: boolean): void;
  /** The peer is gone, or the port is broken. */
  gone: OnGone;
  /** This thread is about to end. */
  ending: OnGone;
}

/** The message route between two threads: the handshake that finds the peer, and the news of its end. */
export class Port {
  readonly #endpoint: AnyEndpoint;
  readonly #events: PortEvents;
  readonly #limit: number;
  readonly #cleanups: Array<() => void>;
  /** The private ports that this end listens on: the one that it offered, and the one that the peer did. */
  readonly #ports: MessagePort[] = [];
  /**
   * Whether this end makes a channel to post on, and sends the peer the other port. That is for Firefox: just after a
   * port has been transferred, while it cleans up the original, it loses posted messages that have shared memory in
   * them. An endpoint that is a `MessagePort` may have been transferred, but a port that this end made has not.
   */
  readonly makesRoute: boolean;
  #block: Int32Array | undefined;
  /** Where the peer will listen if it hears this end's latest greeting. */
  #offered: AnyEndpoint;
  /** Where this end posts. It is set once, when the peer is known to listen there. */
  #route: AnyEndpoint | undefined;
  /** Whether this end offers a port with its greeting. */
  readonly #greetsWithPort: boolean;
  /** For each port or endpoint, the spare copy (see `PostedFrame`) of the frame that comes next on it, if any. */
  readonly #spares = new Map<AnyEndpoint, PostedFrame | undefined>();
  /** Frames that were sent before there was a route, each with what it transfers, and their bytes. */
  #early: Array<[PostedFrame, unknown[]]> = [];
  #earlyBytes = 0;
  /**
   * Incoming messages wait here until this thread holds its Web Lock. Every answer to a greeting then names the lock,
   * so a peer whose link is ready can always notice this thread's death.
   */
  #untilLocked: Array<() => void> | undefined = [];
  #lock: string | undefined;
  #met = false;
  #heard = false;
  #isClosed = false;
  /** Whether the app has called `terminate`, which keeps Node alive until the worker has ended. */
  #isTerminating = false;
  #stopListening: (() => void) | undefined;
  #watching = false;
  /** The step of the peer's latest greeting. */
  #peerStep = 0;
  #held: boolean | undefined;
  #clockOffset = Infinity;

  constructor(endpoint: AnyEndpoint, block: Int32Array | undefined, limit: number, events: PortEvents) {
    this.#endpoint = this.#offered = endpoint;
    this.#block = block;
    this.#limit = limit;
    this.#events = events;
    this.#greetsWithPort = !endpoint.carriesFrames && needsPrivatePort();
    this.makesRoute = !endpoint.carriesFrames && !this.#greetsWithPort && !!endpoint.start;
    let unreadable = 0;
    this.#cleanups = [
      ...watchEndpoint(endpoint, () => this.#heard, events.gone),
      beforeThreadEnds((error) => {
        events.ending(error);
        // This thread is ending, so it cannot finish the handshake, and the peer may have missed its greeting. A peer
        // drops frames that come before any greeting. So greet again, and post the early frames after that.
        this.greetAgain();
        this.useRoute();
      }),
      listenMarked(endpoint, (data) => this.#receive(data, endpoint)),
      listen(endpoint, "messageerror", () => {
        if (this.#route === endpoint) this.#receive(undefined, endpoint);
        if (this.#met) return;
        // Shared memory cannot be read in another process, such as a shared worker's: meet again without it.
        if (++unreadable === MAX_UNREADABLE) this.#block = undefined;
        this.#greet();
      }),
      // As a frame navigates, Firefox may cut short the first script that it runs, so two listeners say the same
      // goodbye.
      ...[1, 2].map(() =>
        listen(globalThis as never, "pagehide", ({ persisted }: PageTransitionEvent) => {
          // A page that goes into the back/forward cache may come back.
          if (!persisted || isJavaScriptCore) this.post(this.#greeting(persisted ? CACHED : UNLOADING));
        }),
      ),
    ];
    if (FOR_SERVERS && endpoint.terminate && endpoint.on) {
      this.#cleanups.push(intercept(endpoint, "terminate", () => (this.#isTerminating = true)));
      // Node stops delivering a worker's messages when the app removes its last `message` listener, as `once` does, and
      // the greeting would not arrive. This empty listener prevents that until the handshake is done.
      this.#stopListening = listen(endpoint, "message", () => {});
      this.#cleanups.push(this.#stopListening);
    }
    const locked = (name?: string): void => {
      const waiting = this.#untilLocked ?? [];
      this.#lock = name;
      this.#untilLocked = undefined;
      for (const receive of waiting) receive();
    };
    // A worker does not outlive its creator, which therefore needs no lock.
    if (endpoint.terminate || endpoint.watchesPeer) locked();
    else this.#cleanups.push(holdLife(locked));
    this.#greet();
  }

  /**
   * What to add to a time on the peer's clock, given the peer's time of sending. No message arrives before it is
   * sent, so the least difference ever seen is the best estimate. It errs late, by the quickest message's journey.
   */
  clockOffset(sentAt: number): number {
    this.#clockOffset = Math.min(this.#clockOffset, realNow() - sentAt);
    return this.#clockOffset;
  }

  /** Posts a message, if there is a route. Throws if it cannot be cloned. */
  post(message: PortMessage | Partial<Greeting>, transfer?: unknown[]): void {
    if (this.#route) this.#postOn(this.#route, message, transfer);
  }

  /**
   * Posts a frame. Before there is a route, it posts a copy where the peer is likely to listen, since this thread may
   * block or end before it hears the peer's greeting. The peer may miss that copy, so the frame is also kept, for
   * `useRoute` to post again. Its attachments are cloned and its transfers detached at once, as posting would do.
   */
  postFrame(frame: PostedFrame, transfer: unknown[] | undefined): void {
    if (this.#route) {
      this.#postFrameOn(this.#route, frame, transfer);
      return;
    }
    const moved = transfer?.filter((item) => item !== frame[5]) ?? [];
    const [attachments, kept] = frame[6] || moved.length > 0 ? cloneForLater(frame[6] ?? [], moved) : [undefined, []];
    frame[6] = attachments;
    this.#earlyBytes += frame[3] * WEIGHT_BYTES;
    // A port or a stream cannot be copied, so a frame that moves one has to wait.
    const canCopy = kept.every((item) => item instanceof ArrayBuffer);
    if (canCopy && this.#earlyBytes <= MAX_EAGER_BYTES) this.#postFrameOn(this.#offered, frame);
    this.#early.push([frame, kept]);
  }

  /**
   * Settles on a route, and posts the early frames on it. The peer drops frames that come before any greeting, so call
   * it only when the peer has had a greeting, or one has just been posted.
   */
  useRoute(): void {
    this.#route ??= this.#offered;
    if (isDeno) holdForStart(this, false);
    for (const [frame, transfer] of this.#early.splice(0)) this.postFrame(frame, transfer);
  }

  /** For an end that is blocked or ending, and so cannot hear the greeting of a peer that missed its own. */
  greetAgain(): void {
    if (!this.#met) this.#greet();
  }

  /** In Node, handles a message that waits on the port, with no event loop. Returns whether there was one. */
  readWaiting(): boolean {
    for (const port of this.#ports) {
      let next: { message: unknown } | undefined;
      try {
        next = threads?.receiveMessageOnPort(port as never);
      } catch {
        this.#receive(undefined, port, false);
      }
      if (!next) continue;
      this.#receive(next.message, port, false);
      return true;
    }
    return false;
  }

  /** Sets whether the link keeps Node alive. */
  hold(held: boolean): void {
    if (held === this.#held || (FOR_SERVERS && this.#isTerminating)) return;
    if (held) this.#endpoint.ref?.();
    else this.#endpoint.unref?.();
    this.#held = held;
    if (isDeno) holdForStart(this, held && !this.#route);
  }

  /** Stops all traffic. The endpoint still hides the link's late messages from the app, until `restore`. */
  close(): void {
    // Undo the link's `unref()`. In Node, a port with a `ref()` keeps the process alive only while it has listeners, so
    // the endpoint then behaves as if there had been no link.
    this.hold(true);
    if (isDeno) holdForStart(this, false);
    this.#block = undefined;
    this.post(this.#greeting(GOODBYE));
    this.#isClosed = true;
    this.#early = [];
    for (const port of this.#ports.splice(0)) port.close();
  }

  /** Leaves the endpoint and the thread as they were before the link. */
  restore(): void {
    for (const cleanup of this.#cleanups.splice(0)) cleanup();
    if (FOR_SERVERS) unrefIfUnheard(this.#endpoint);
  }

  #greet(): void {
    if (this.#isClosed) return;
    if (this.#greetsWithPort) this.#offered = this.#offerPort(this.#greeting(0));
    else postMarked(this.#endpoint, this.#greeting(0));
  }

  /** Posts a message with one end of a new channel in it, and returns the other end. */
  #offerPort(message: Partial<Greeting>): MessagePort {
    const { port1, port2 } = new MessageChannel();
    this.#listenOn(port1);
    postMarked(this.#endpoint, { ...message, route: port2 }, [port2]);
    return port1;
  }

  #greeting(step: number): Greeting {
    const shared = step < 2 ? this.#block : undefined;
    return { version: VERSION, step, time: realNow(), maxMessageBytes: this.#limit, shared, lock: this.#lock };
  }

  #listenOn(port: MessagePort & AnyEndpoint): void {
    this.#ports.push(port);
    if (FOR_SERVERS && port.on) port.on("message", (data: unknown) => this.#receive(data, port));
    else port.onmessage = (event) => this.#receive(event.data, port);
    listen(port, "messageerror", () => this.#receive(undefined, port));
    port.unref?.();
  }

  #postFrameOn(route: AnyEndpoint, frame: PostedFrame, transfer?: unknown[]): void {
    // Post a spare copy first (see `PostedFrame`) if the peer may be unable to read the attachments. That takes a peer
    // in another process or origin, which is possible only in a browser, and only over a `MessagePort`.
    if (frame[5] && frame[6] && !threads && this.#endpoint.start) this.#postOn(route, [...frame.slice(0, 6), null]);
    this.#postOn(route, frame, transfer);
  }

  #postOn(route: AnyEndpoint, message: unknown, transfer?: unknown[]): void {
    try {
      if (route === this.#endpoint) postMarked(route, message, transfer);
      else route.postMessage(message, transfer);
    } catch (error) {
      throw cloneRefused(error);
    }
  }

  /** `data` is undefined for a message that the platform could not read. */
  #receive(data: unknown, from: AnyEndpoint, inTask = true): void {
    if (this.#isClosed) return;
    if (isDeno) renewUnref(from);
    if (this.#untilLocked) {
      this.#untilLocked.push(() => this.#receive(data, from, false));
      return;
    }
    const message = data ?? this.#spares.get(from);
    const isSpare = (data as PostedFrame | undefined)?.[6] === null;
    this.#spares.set(from, isSpare ? (data as PostedFrame) : undefined);
    if (message === undefined) this.#events.gone(notReceivable());
    else if ((message as Greeting).version) this.#answer(message as Greeting, from);
    // Deno delivers several messages in one task, with no microtasks between them.
    else if (!isSpare) this.#events.arrived(message as PortMessage, isDeno ? false : inTask);
  }

  #answer(
    { version, step, time, maxMessageBytes, shared: block, lock, route: port }: Greeting,
    from: AnyEndpoint,
  ): void {
    if (version !== VERSION) {
      // The peer may have missed this end's greeting, and must find out too.
      if (!this.#met) postMarked(this.#endpoint, { version: VERSION, step: GOODBYE });
      this.#met = true;
      this.#events.gone(unsupported(`The two ends run different versions of Stretto.${advice("Use one.")}`));
      return;
    }
    if (step === GOODBYE) {
      this.#events.gone(linkClosed());
      return;
    }
    if (port) this.#listenOn(port);
    if (step === UNLOADING) goneSoon(this.#events.gone);
    if (step === ROUTE) return;
    const route = this.makesRoute ? (this.#route ?? this.#offerPort({ version, step: ROUTE })) : (port ?? from);
    this.clockOffset(time);
    this.#route ??= route;
    if (!this.#met) {
      this.#met = true;
      if (!block) this.#block = undefined;
      if (isDeno && !this.#endpoint.threadId) {
        const lifeline = this.#offerPort({ version, step: ROUTE });
        this.#cleanups.push(watchLifeline(lifeline, this.#endpoint, this.#events.gone));
      }
      this.#events.met(block, maxMessageBytes);
    }
    this.#peerStep = step;
    if (lock && !this.#watching) {
      this.#watching = true;
      // A step above 2 proves that the peer was alive after this point. It answers this end's step 2 or 3, and this end
      // sends those only in answer to a greeting that names the lock, of which this is the first.
      const onFree: OnGone = (error) => this.#peerStep === CACHED || this.#events.gone(error);
      this.#cleanups.push(watchLife(lock, () => this.#peerStep > 2, onFree));
    }
    if (step < LAST_STEP) this.#postOn(route, this.#greeting(step + 1));
    this.useRoute();
    // This thread may block once it has reported `heard`. But a newly made port holds its messages back at first, and
    // would go on doing so while the thread is blocked. So with such a port, wait for a step above 1, which shows that
    // the port has carried a message.
    if (step > (this.makesRoute ? 1 : 0)) {
      this.#heard = true;
      if (FOR_SERVERS) this.#stopListening?.();
      this.#events.heard();
    }
  }
}

import { indexClasses } from "../codec/classes.ts";
import { rootContext, runInCopy } from "../core/context.ts";
import { type StrettoError, unsupported } from "../core/errors.ts";
import { CALLBACK } from "../protocol.ts";
import { Replier } from "../transport/blocker.ts";
import { Channel, type Transport } from "../transport/channel.ts";
import type { AnyEndpoint } from "../transport/endpoint.ts";
import { linkClosed } from "../transport/liveness.ts";
import { BlockingCalls } from "./blocking.ts";
import { Buffers } from "./buffers.ts";
import { Cancellations } from "./cancellations.ts";
import { NO_SHARED_MEMORY } from "./errors.ts";
import { Handles } from "./handles.ts";
import { Incoming } from "./incoming.ts";
import { DEFAULT_MAX_MESSAGE_BYTES, DEFAULT_START_TIMEOUT, type LinkOptions } from "./options.ts";
import { Outgoing } from "./outgoing.ts";
import { References } from "./references.ts";
import { type Receivers, route } from "./router.ts";
import { hooksOf } from "./scheduling.ts";
import { Shutdown } from "./shutdown.ts";
import { Startup } from "./startup.ts";
import { Status } from "./status.ts";
import { type Sink, Wire } from "./wire.ts";

/** The most frames that a scheduler takes in between two slices. */
const MAX_FRAMES_BETWEEN_SLICES = 256;

/** One end of a link. It makes the parts, and gives each what it needs of the others. */
export class Session {
  readonly status: Status = new Status();
  readonly channel: Channel;
  readonly outgoing: Outgoing;
  readonly incoming: Incoming;
  readonly handles: Handles;
  readonly buffers: Buffers;
  /** Whether the link keeps Node alive even while idle. */
  referenced = false;
  readonly #options: LinkOptions;
  readonly #references: References;
  readonly #startup: Startup;
  readonly #shutdown: Shutdown;
  #replyWire: Wire | undefined;
  #blocking: BlockingCalls | undefined;
  /** The lower of the two ends' limits on a message. */
  #maxBytes: number;

  constructor(endpoint: AnyEndpoint, options: LinkOptions) {
    const { status } = this;
    const { classes, scheduler, wait = "auto" } = options;
    // Before the channel, so that bad `classes` throw while the peer has heard nothing.
    if (classes) indexClasses(classes);
    this.#options = options;
    this.#maxBytes = options.maxMessageBytes ?? DEFAULT_MAX_MESSAGE_BYTES;
    const kill = (error: StrettoError): void => this.kill(error);
    const startup = new Startup(options.startTimeout ?? DEFAULT_START_TIMEOUT, kill);
    const channel = new Channel(endpoint, options.transport !== "message", wait, this.#maxBytes, {
      met: (peerLimit) => {
        this.#maxBytes = wire.encoder.maxBytes = Math.min(this.#maxBytes, peerLimit);
      },
      ready: (transport) => this.#started(transport),
      frame: (frame) => {
        if (!startup.isOver) startup.end();
        return route(frame, receivers);
      },
      preview: (kind, id) => cancellations.preview(kind, id),
      busy: () =>
        status.endError
          ? !this.#shutdown.isLeaving
          : this.referenced || (!startup.isOver && startup.isAwaited) || this.isInUse(),
      gone: kill,
      ending: (error) => this.#shutdown.close(error, true),
    });
    const wire = this.#createWire(channel, false);
    const cancellations = new Cancellations(channel);
    const outgoing = new Outgoing(status, channel, wire, cancellations, () => startup.expectPeer());
    const handles = new Handles(status, wire, outgoing);
    const buffers = new Buffers(wire);
    const references = new References(handles, buffers, outgoing);
    const replyWire = (): Wire =>
      (this.#replyWire ??= this.#createWire(new Replier(channel, channel.peer as Int32Array, wait), true));
    const api = options.expose ?? {};
    const incoming = new Incoming({ api, scheduler, status, channel, cancellations, handles, wire, replyWire });
    const receivers: Receivers = {
      status,
      decoder: references.createDecoder(classes),
      references,
      outgoing,
      incoming,
      handles,
      buffers,
      wire,
      peerClosed: (error, sequel) => this.#shutdown.peerClosed(error, sequel),
      kill,
    };
    const inlets = hooksOf(scheduler)?.inlets;
    const inlet = (): void => this.#takeInCalls();
    inlets?.add(inlet);
    this.#shutdown = new Shutdown({
      endpoint,
      status,
      channel,
      wire,
      stop: (error) => {
        startup.end();
        startup.reject(error);
        outgoing.close(error);
        incoming.close(error);
        handles.close(error);
      },
      free: () => {
        inlets?.delete(inlet);
        buffers.close();
      },
    });
    this.channel = channel;
    this.outgoing = outgoing;
    this.incoming = incoming;
    this.handles = handles;
    this.buffers = buffers;
    this.#references = references;
    this.#startup = startup;
  }

  /** Why the link has ended, or is ending. */
  get endError(): StrettoError | undefined {
    return this.status.endError;
  }

  get closed(): Promise<StrettoError> {
    return this.#shutdown.closed;
  }

  get blocking(): BlockingCalls {
    const { status, channel, outgoing } = this;
    const references = this.#references;
    this.#blocking ??= new BlockingCalls({ options: this.#options, status, channel, outgoing, references });
    return this.#blocking;
  }

  /** Whether a call or a stream is under way, in either direction. */
  isInUse(): boolean {
    return this.outgoing.keepsAlive() || this.incoming.running.size + this.handles.flowing.size > 0;
  }

  /** Starts the start time-out, unless it runs already or the peer has been heard. */
  expectPeer(): void {
    this.#startup.expectPeer();
  }

  /** The promise of the peer's start. Whoever asks for it is waiting, so it keeps Node alive, and can time out. */
  awaitReady(): Promise<void> {
    this.#startup.isAwaited = true;
    this.#startup.expectPeer();
    this.channel.rest();
    return this.#startup.ready;
  }

  /** Ends the link, and gives the peer a moment to finish. Resolves when that is over. */
  close(error: StrettoError = linkClosed()): Promise<unknown> {
    return this.#shutdown.close(error);
  }

  /** Ends the link and its worker now. */
  kill(error: StrettoError): void {
    this.#shutdown.finish(error);
  }

  #createWire(sink: Sink, blocking: boolean): Wire {
    const writeReference = (value: object, wire: Wire): boolean => this.#references.write(value, wire);
    return new Wire(sink, { classes: this.#options.classes, maxBytes: this.#maxBytes, writeReference }, blocking);
  }

  #started(transport: Transport): void {
    this.#startup.end();
    if (transport === "shared" || this.#options.transport !== "shared") this.#startup.resolve();
    else this.close(unsupported(NO_SHARED_MEMORY));
  }

  /** For a scheduler between two slices: makes jobs of the calls that have come. A callback would run at once, and waits. */
  #takeInCalls(): void {
    const { channel } = this;
    if (!channel.peer) channel.peek();
    for (let left = MAX_FRAMES_BETWEEN_SLICES; left > 0 && channel.poll() && channel.inbox.kind !== CALLBACK; left--) {
      runInCopy(rootContext, channel.deliver, channel);
      channel.resume();
    }
  }
}

import { indexClasses } from "../codec/classes.ts";
import { FOR_SERVERS } from "../core/build.ts";
import { rootContext, runInCopy } from "../core/context.ts";
import { type StrettoError, unsupported } from "../core/errors.ts";
import { threads } from "../core/platform.ts";
import { forwardAllOutput } from "../core/worker-output.ts";
import { CALLBACK, PART } from "../protocol.ts";
import { Replier } from "../transport/blocker.ts";
import { Channel } from "../transport/channel.ts";
import type { AnyEndpoint } from "../transport/endpoint.ts";
import { BlockingCalls } from "./blocking.ts";
import { Buffers } from "./buffers.ts";
import { Cancellations } from "./cancellations.ts";
import { NO_SHARED_MEMORY } from "./errors.ts";
import { Handles } from "./handles.ts";
import { Incoming } from "./incoming.ts";
import { DEFAULT_MAX_MESSAGE_BYTES, DEFAULT_START_TIMEOUT, type LinkOptions } from "./options.ts";
import { Outgoing } from "./outgoing.ts";
import { saveOutput } from "./output.ts";
import { crossesByReference, References } from "./references.ts";
import { createRouter } from "./router.ts";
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
  readonly blockingCalls: BlockingCalls;
  readonly startup: Startup;
  readonly shutdown: Shutdown;
  /** Set by a pool while nobody waits for the link's calls, so that they do not keep Node alive. */
  declare isInBackground: boolean | undefined;
  /** Whether the link keeps Node alive even while idle. */
  referenced = false;

  constructor(endpoint: AnyEndpoint, options: LinkOptions) {
    const { status } = this;
    const { classes, scheduler, wait = "auto" } = options;
    // Before the channel, so that bad `classes` throw while the peer has heard nothing.
    if (classes) indexClasses(classes);
    /** The lower of the two ends' limits on a message. */
    let maxBytes = options.maxMessageBytes ?? DEFAULT_MAX_MESSAGE_BYTES;
    let blockingWire: Wire | undefined;
    const kill = (error: StrettoError): void => shutdown.finish(error);
    const startup = new Startup(options.startTimeout ?? DEFAULT_START_TIMEOUT, kill);
    const channel = new Channel(endpoint, options.transport !== "message", wait, maxBytes, {
      met: (peerLimit) => {
        maxBytes = wire.encoder.maxBytes = Math.min(maxBytes, peerLimit);
      },
      opened: (transport) => {
        startup.end();
        if (transport === "shared" || options.transport !== "shared") startup.resolve();
        else shutdown.close(unsupported(NO_SHARED_MEMORY));
      },
      preview: (kind, id) => {
        // A frame can come before the transport is settled, and shows as well that the peer has started.
        if (!startup.isOver) startup.end();
        cancellations.preview(kind, id);
      },
      isBusy: () =>
        status.endError
          ? !shutdown.isLeaving
          : this.referenced || (!startup.isOver && startup.isAwaited) || this.isInUse(),
      gone: kill,
      ending: (error) => shutdown.close(error, true),
    });
    const createWire = (sink: Sink, blocking: boolean): Wire =>
      new Wire(sink, blocking, classes, maxBytes, (value, wire, isTrial) =>
        isTrial ? crossesByReference(value) : references.writeReference(value, wire),
      );
    const wire = createWire(channel, false);
    const cancellations = new Cancellations(channel);
    const outgoing = new Outgoing(status, channel, wire, cancellations, () => startup.expectPeer());
    const handles = new Handles(status, wire, outgoing, options.expose);
    const buffers = new Buffers(wire);
    const references = new References(handles, buffers, outgoing);
    const replyWire = (): Wire =>
      (blockingWire ??= createWire(new Replier(channel, channel.peer as Int32Array, wait), true));
    const inlets = hooksOf(scheduler)?.inlets;
    const inlet = (): void => this.#takeInCalls();
    inlets?.add(inlet);
    const parts = {
      endpoint,
      options,
      status,
      channel,
      wire,
      replyWire,
      cancellations,
      outgoing,
      handles,
      buffers,
      references,
    };
    const incoming = new Incoming(parts);
    const shutdown = new Shutdown(
      parts,
      (error) => {
        startup.end();
        startup.reject(error);
        outgoing.end(error);
        incoming.end(error);
        handles.end(error);
        // If this is a worker, its parent may be about to end it.
        if (FOR_SERVERS && threads?.parentPort === (endpoint as unknown)) forwardAllOutput();
      },
      () => {
        inlets?.delete(inlet);
        buffers.end();
      },
    );
    channel.takeFrame = createRouter(parts, incoming, shutdown);
    this.blockingCalls = new BlockingCalls(parts);
    if (FOR_SERVERS) saveOutput(endpoint, channel, this.blockingCalls);
    if (options.development) [outgoing, this.blockingCalls].forEach(options.development);
    this.shutdown = shutdown;
    this.channel = channel;
    this.outgoing = outgoing;
    this.incoming = incoming;
    this.handles = handles;
    this.buffers = buffers;
    this.startup = startup;
  }

  /** Whether a call or a stream is under way, in either direction. */
  isInUse(): boolean {
    if (FOR_SERVERS && this.isInBackground) return false;
    return this.outgoing.keepsAlive() || this.incoming.jobs.size + this.handles.flowing.size > 0;
  }

  /** Resolves when the peer has started. Asking for it starts the start time-out, and keeps Node alive until then. */
  awaitReady(): Promise<void> {
    this.startup.isAwaited = true;
    this.startup.expectPeer();
    this.channel.rest();
    return this.startup.ready;
  }

  /**
   * Called by a scheduler between two time slices: turns the calls that have arrived into jobs. It stops at the call of
   * a callback, which would run at once and not as a job, and at a part of a large value, which is slow to decode. The
   * pump delivers those later.
   */
  #takeInCalls(): void {
    const { channel } = this;
    if (!channel.peer) channel.peek();
    for (let left = MAX_FRAMES_BETWEEN_SLICES; left > 0 && channel.poll(); left--) {
      if (channel.inbox.kind === CALLBACK || channel.inbox.kind === PART) return;
      if (FOR_SERVERS) runInCopy(rootContext, channel.deliver, channel);
      else channel.deliver();
      channel.resume();
    }
  }
}

import type { Decoder } from "../codec/index.ts";
import { StrettoError } from "../core/errors.ts";
import * as Frame from "../protocol.ts";
import type { OpenFrame } from "../transport/inbox.ts";
import { linkClosed, workerFailed } from "../transport/liveness.ts";
import type { Buffers } from "./buffers.ts";
import { overflowError } from "./errors.ts";
import type { Handles } from "./handles.ts";
import type { Incoming } from "./incoming.ts";
import type { Outgoing } from "./outgoing.ts";
import type { References } from "./references.ts";
import type { Status } from "./status.ts";
import type { Wire } from "./wire.ts";

/** The parts of a link that take frames. */
export interface Receivers {
  readonly status: Status;
  readonly decoder: Decoder;
  readonly references: References;
  readonly outgoing: Outgoing;
  readonly incoming: Incoming;
  readonly handles: Handles;
  readonly buffers: Buffers;
  readonly wire: Wire;
  /** The peer has sent `CLOSE`, with this head and id. */
  peerClosed(error: StrettoError, sequel: number): void;
  /** Ends the link now. */
  kill(error: StrettoError): void;
}

/** Decodes a frame, and hands it to the part that it is for. Returns whether another frame is likely to follow soon. */
export function route(frame: OpenFrame, to: Receivers): boolean {
  const { decoder, references, outgoing, incoming } = to;
  const { id } = frame;
  let { kind } = frame;
  let head: unknown;
  try {
    head = decoder.message(frame.memory, frame.startAt, frame.attachments, kind <= Frame.LAST_CALL);
  } catch (error) {
    to.kill(workerFailed("sent a bad message", error));
    return false;
  } finally {
    frame.done();
  }

  if (kind <= Frame.LAST_CALL) {
    const args = decoder.list as unknown[];
    decoder.list = undefined;
    const job = incoming.accept(kind, id, head as Frame.Target | Frame.JobHead);
    if (references.streams.length > 0) references.handOverStreams(job.signal);
    // If a class could not be made, that fails the call that the value belongs to, and no other.
    if (decoder.failure) incoming.answer(job, Frame.THROW, decoder.takeFailure());
    else if (!to.status.endError) incoming.run(job, args);
    return true;
  }

  if (references.streams.length > 0) references.handOverStreams(outgoing.signalOf(id));
  if (decoder.failure) {
    head = decoder.takeFailure();
    if (kind === Frame.ITEM) outgoing.abandon(id, head);
    else if (kind === Frame.RETURN) kind = Frame.UNSENDABLE;
  }
  if (kind === Frame.CLOSE) to.peerClosed(head instanceof StrettoError ? head : linkClosed(), id);
  else if (to.status.endError) return false;
  else if (kind > Frame.LAST_ANSWER) routeNotice(kind, id, head, to);
  else {
    const { contexts } = to.handles;
    if (contexts.carried.size > 0 && kind !== Frame.ITEM) contexts.ended(id);
    outgoing.answered(kind, id, kind === Frame.UNSENDABLE ? (head ?? overflowError()) : head);
    return outgoing.pending > 0;
  }
  return true;
}

function routeNotice(kind: number, id: number, head: unknown, { incoming, handles, buffers, wire }: Receivers): void {
  if (kind === Frame.CANCEL) incoming.cancel(id, head);
  else if (kind === Frame.RELEASE) handles.released(...(head as [number, number]));
  else if (kind === Frame.REVOKE) handles.releaseOne(head as number);
  else if (kind === Frame.BUFFER_SEEN) buffers.seen(head as number);
  else if (kind === Frame.BUFFER_LOST) buffers.lost(...(head as [number, number, number]));
  else wire.post(Frame.RETURN, id);
}

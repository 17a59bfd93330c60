import { FOR_SERVERS } from "../core/build.ts";
import { StrettoError } from "../core/errors.ts";
import * as Frame from "../protocol.ts";
import type { OpenFrame } from "../transport/inbox.ts";
import { linkClosed, workerFailed } from "../transport/liveness.ts";
import type { Buffers } from "./buffers.ts";
import { overflowError } from "./errors.ts";
import type { Handles } from "./handles.ts";
import type { Incoming } from "./incoming.ts";
import type { LinkOptions } from "./options.ts";
import type { Outgoing } from "./outgoing.ts";
import type { References } from "./references.ts";
import { remoteState } from "./remote-state.ts";
import type { Shutdown } from "./shutdown.ts";
import type { Status } from "./status.ts";
import type { Wire } from "./wire.ts";

/** The parts of a link that take frames, besides its incoming calls and its shutdown. */
export interface RouterParts {
  readonly options: LinkOptions;
  readonly status: Status;
  readonly references: References;
  readonly outgoing: Outgoing;
  readonly handles: Handles;
  readonly buffers: Buffers;
  readonly wire: Wire;
}

/**
 * Makes the function that decodes a frame, and hands it to the part that it is for. That returns whether another frame
 * is likely to follow soon.
 */
export function createRouter(
  { options, status, references, outgoing, handles, buffers, wire }: RouterParts,
  incoming: Incoming,
  shutdown: Shutdown,
): (frame: OpenFrame) => boolean {
  const decoder = references.createDecoder(options.classes);
  const { arrivals } = references;

  function takeNotice(kind: number, id: number, head: unknown): void {
    if (kind === Frame.CANCEL) incoming.cancel(id, head);
    else if (kind === Frame.RELEASE) handles.released(...(head as [number, number]));
    else if (kind === Frame.ABORT) handles.abortSignal(id, head);
    else if (kind === Frame.REVOKE) handles.releaseOne(head as number);
    else if (kind === Frame.BUFFER_SEEN) buffers.seen(head as number);
    else if (kind === Frame.BUFFER_LOST) buffers.lost(...(head as [number, number, number]));
    else wire.post(Frame.RETURN, id);
  }

  return (frame) => {
    const { id } = frame;
    let { kind } = frame;
    const isPart = kind === Frame.PART;
    // Once the link is ending, nothing is decoded, and a value that was begun is dropped.
    const memory = status.endError ? undefined : frame.memory;
    let head: unknown;
    try {
      head = decoder.message(memory, frame.startAt, frame.attachments, (isPart ? id : kind) <= Frame.LAST_CALL);
    } catch (error) {
      shutdown.finish(workerFailed("sent a bad message", error));
      return false;
    } finally {
      frame.done();
    }
    if (kind === Frame.CLOSE) shutdown.peerClosed(head instanceof StrettoError ? head : linkClosed(), id);
    if (status.endError) return false;
    if (isPart) return true;

    if (kind <= Frame.LAST_CALL) {
      const args = decoder.list as unknown[];
      decoder.list = undefined;
      const job = incoming.accept(kind, id, head as Frame.Target | Frame.JobHead);
      if (arrivals.length > 0) {
        job.arrivals = references.handOver(job.signal);
        remoteState().holdFor?.(job, job.arrivals);
      }
      // If a class could not be made, that fails the call that the value belongs to, and no other.
      if (decoder.failure) incoming.answer(job, Frame.THROW, decoder.takeFailure());
      else incoming.runHandlerOf(job, args);
      return true;
    }

    if (arrivals.length > 0) references.handOver(outgoing.signalOf(id));
    if (decoder.failure) {
      head = decoder.takeFailure();
      if (kind === Frame.ITEM) outgoing.abandon(id, head);
      else if (kind === Frame.RETURN) kind = Frame.UNSENDABLE;
    }
    if (kind > Frame.LAST_ANSWER) takeNotice(kind, id, head);
    else {
      if (FOR_SERVERS && handles.contexts?.carried.size && kind !== Frame.ITEM) handles.contexts.ended(id);
      outgoing.answered(kind, id, kind === Frame.UNSENDABLE ? (head ?? overflowError()) : head);
      return outgoing.unsettled > 0;
    }
    return true;
  };
}

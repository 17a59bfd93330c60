import { type Classes, createDecoder, type Decoder } from "../codec/index.ts";
import { isSharedBuffer } from "../core/platform.ts";
import {
  BUFFER_REFERENCE,
  CALLABLE_REFERENCE,
  FUNCTION_REFERENCE,
  HOME_REFERENCE,
  OBJECT_REFERENCE,
  SIGNAL_REFERENCE,
  STREAM_REFERENCE,
  STRUCTURE_REFERENCE,
} from "../protocol.ts";
import { reviveStructure, structureBuffer } from "../shared/registry.ts";
import type { Buffers } from "./buffers.ts";
import type { Handles } from "./handles.ts";
import type { Outgoing } from "./outgoing.ts";
import { type Callable, isRemote } from "./remote-state.ts";
import { StreamReader } from "./stream-reader.ts";
import { isStream } from "./stream-source.ts";
import type { Wire } from "./wire.ts";

/** Whether `References.writeReference` would write a value. */
export function crossesByReference(value: object): boolean {
  return handleKind(value) >= 0 || isSharedBuffer(value) || !!structureBuffer(value);
}

/** The kind of reference for a value that is lent by a handle, or -1. */
function handleKind(value: object): number {
  if (typeof value === "function") return isRemote(value) ? CALLABLE_REFERENCE : FUNCTION_REFERENCE;
  if (isRemote(value)) return OBJECT_REFERENCE;
  return isStream(value)
    ? STREAM_REFERENCE
    : value[Symbol.toStringTag as never] === "AbortSignal"
      ? SIGNAL_REFERENCE
      : -1;
}

/** Writes and reads the values that cross a link by reference, each through the table that keeps it. */
export class References {
  /**
   * The streams and signals in the frame being read, and this thread's own remote objects whose stubs it sends back.
   */
  readonly arrivals: unknown[] = [];
  readonly #handles: Handles;
  readonly #buffers: Buffers;
  readonly #outgoing: Outgoing;

  constructor(handles: Handles, buffers: Buffers, outgoing: Outgoing) {
    this.#handles = handles;
    this.#buffers = buffers;
    this.#outgoing = outgoing;
  }

  /** Writes a value that crosses by reference. Returns false for any other. */
  writeReference(value: object, wire: Wire): boolean {
    const { encoder } = wire;
    const kind = handleKind(value);
    if (kind >= 0) {
      const homeHandle = this.#handles.findHome(value);
      const hasAborted = kind === SIGNAL_REFERENCE && (value as AbortSignal).aborted;
      encoder.uint(homeHandle ? HOME_REFERENCE : kind);
      encoder.uint(hasAborted ? 0 : (homeHandle ?? this.#handles.lend(value, kind, wire)));
      if (hasAborted) encoder.items([(value as AbortSignal).reason]);
      return true;
    }
    const buffer = isSharedBuffer(value) ? value : structureBuffer(value);
    if (!buffer) return false;
    encoder.uint(buffer === value ? BUFFER_REFERENCE : STRUCTURE_REFERENCE);
    this.#buffers.writeReference(buffer, wire);
    return true;
  }

  /** Makes a decoder that reads what `writeReference` wrote. */
  createDecoder(classes: Classes | undefined): Decoder {
    const decoder: Decoder = createDecoder({ classes, readHandle: () => this.#read(decoder) });
    return decoder;
  }

  /** Returns and clears the `arrivals` of the frame that was just read. Its streams will end if `signal` aborts. */
  handOver(signal: AbortSignal | undefined): unknown[] {
    for (const arrival of this.arrivals) if (signal && arrival instanceof StreamReader) arrival.follow(signal);
    return this.arrivals.splice(0);
  }

  #read(decoder: Decoder): unknown {
    const kind = decoder.uint();
    if (kind === BUFFER_REFERENCE) return this.#buffers.readReference(decoder);
    if (kind === STRUCTURE_REFERENCE) return reviveStructure(this.#buffers.readReference(decoder));
    const handle = decoder.uint();
    if (handle === 0) return AbortSignal.abort(decoder.items()[0]);
    let arrival = kind === HOME_REFERENCE ? this.#handles.findLent(handle) : this.#handles.borrow(handle, kind);
    if (kind === FUNCTION_REFERENCE || kind >= OBJECT_REFERENCE) return arrival;
    if (kind === STREAM_REFERENCE)
      arrival = new StreamReader(this.#outgoing, this.#handles.flowing, handle, arrival as Callable);
    this.arrivals.push(arrival);
    return arrival;
  }
}

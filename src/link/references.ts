import { type Classes, createDecoder, type Decoder } from "../codec/index.ts";
import { isSharedBuffer } from "../core/platform.ts";
import { BUFFER_REFERENCE, FUNCTION_REFERENCE, STREAM_REFERENCE, STRUCTURE_REFERENCE } from "../protocol.ts";
import { reviveStructure, structureBuffer } from "../shared/registry.ts";
import type { Buffers } from "./buffers.ts";
import type { Handles } from "./handles.ts";
import type { Outgoing } from "./outgoing.ts";
import { StreamReader } from "./stream-reader.ts";
import { isGenerator } from "./stream-source.ts";
import type { Wire } from "./wire.ts";

/** Whether `References.write` would write a value. */
export function crossesByReference(value: object): boolean {
  return typeof value === "function" || isGenerator(value) || isSharedBuffer(value) || !!structureBuffer(value);
}

/** Writes and reads the values that cross a link by reference, each through the table that keeps it. */
export class References {
  /** The streams in the frame being read. */
  readonly streams: StreamReader[] = [];
  readonly #handles: Handles;
  readonly #buffers: Buffers;
  readonly #outgoing: Outgoing;

  constructor(handles: Handles, buffers: Buffers, outgoing: Outgoing) {
    this.#handles = handles;
    this.#buffers = buffers;
    this.#outgoing = outgoing;
  }

  /** Writes a value that crosses by reference. Returns false for any other. */
  write(value: object, wire: Wire): boolean {
    const { encoder } = wire;
    if (typeof value === "function" || isGenerator(value)) {
      encoder.uint(typeof value === "function" ? FUNCTION_REFERENCE : STREAM_REFERENCE);
      encoder.uint(this.#handles.lend(value, wire));
      return true;
    }
    const buffer = isSharedBuffer(value) ? value : structureBuffer(value);
    if (!buffer) return false;
    encoder.uint(buffer === value ? BUFFER_REFERENCE : STRUCTURE_REFERENCE);
    this.#buffers.write(buffer, wire);
    return true;
  }

  /** Makes a decoder that reads what `write` wrote. */
  createDecoder(classes: Classes | undefined): Decoder {
    const decoder: Decoder = createDecoder({ classes, readHandle: () => this.#read(decoder) });
    return decoder;
  }

  /** Lets a signal end the streams of the frame that was just read. */
  handOverStreams(signal: AbortSignal | undefined): void {
    for (const stream of this.streams.splice(0)) if (signal) stream.follow(signal);
  }

  #read(decoder: Decoder): unknown {
    const kind = decoder.uint();
    if (kind === BUFFER_REFERENCE) return this.#buffers.read(decoder);
    if (kind === STRUCTURE_REFERENCE) return reviveStructure(this.#buffers.read(decoder));
    const handle = decoder.uint();
    const callback = this.#handles.borrow(handle);
    if (kind === FUNCTION_REFERENCE) return callback;
    const stream = new StreamReader(this.#outgoing, this.#handles.flowing, handle, callback);
    this.streams.push(stream);
    return stream;
  }
}

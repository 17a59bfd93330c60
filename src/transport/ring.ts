import { type Memory, memoryOf } from "../codec/index.ts";

/*
 * A ring holds frames, each in one piece, so that the codec writes and reads them in place. A frame is a header of four
 * words and then its payload, padded to a multiple of 8 bytes.
 *
 * The writer counts the bytes that it has written, and the reader those that it has read, modulo 2^32. The counts go on
 * when a larger ring replaces this one. A frame's offset is the count modulo the ring's capacity. The reader publishes
 * its count in `RING_READ`. The writer never gets more than one capacity ahead of that, and always leaves room for one
 * more header.
 */
export const HEADER_BYTES = 16;

/**
 * The frame's number, doubled and plus 1, so never 0. Before the writer publishes a frame, it puts 0 in the stamp of
 * the next header, so that old bytes there cannot pass for a stamp. A reader that learns of a frame from `SENT`, and
 * does not find its stamp in the next header, therefore knows that it went by the port.
 */
export const STAMP = 0;
export const KIND = 1;
export const ID = 2;
/** The bytes up to the next frame, or `WRAPPED`. */
export const LENGTH = 3;
/** The frame did not fit before the ring's end, and is at its start. */
export const WRAPPED = 0;

/** A ring's memory, as both ends see it. */
export interface Ring {
  readonly memory: Memory;
  readonly words: Int32Array;
  /** In bytes, a power of two. */
  readonly ringBytes: number;
}

/** The ring at the start of a buffer. */
export function ringIn(buffer: ArrayBufferLike, ringBytes: number): Ring {
  return { memory: memoryOf(buffer), words: new Int32Array(buffer), ringBytes };
}

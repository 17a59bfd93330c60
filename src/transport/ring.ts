import { type Memory, memoryOf } from "../codec/index.ts";

/*
 * A ring holds frames, each in one piece, so that the codec writes and reads them in place. A frame is a header of four
 * words and then its payload, padded to a multiple of 8 bytes.
 *
 * Both ends count the bytes that they have passed, modulo 2^32, and the count goes on from one ring to the next. The
 * place of a frame is that count modulo the ring's capacity. The writer stays behind the reader's `RING_READ` of the
 * lap before, and always leaves room for one more header.
 */
export const HEADER_BYTES = 16;

/**
 * The frame's number, doubled and plus 1. The writer puts 0 in the next header before it publishes a frame. So a reader
 * that is told of a frame, and does not find its stamp at the next place, knows that it went by the port.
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

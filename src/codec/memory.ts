/** The bytes that hold a message, with the views that the codec needs. Making those for each message would be dear. */
export interface Memory {
  readonly bytes: Uint8Array;
  readonly chars: Uint16Array;
  readonly view: DataView;
}

/** A stretch of memory that a message may be written into. `startAt` is a multiple of `ALIGNMENT`. */
export interface Room {
  readonly memory: Memory | undefined;
  readonly startAt: number;
  readonly limit: number;
}

/** V8 copies to and from shared memory a byte at a time, unless both sides start at a multiple of this. */
export const ALIGNMENT = 8;

/** Makes the views on a buffer. */
export function memoryOf(buffer: ArrayBufferLike): Memory {
  const chars = new Uint16Array(buffer, 0, buffer.byteLength >>> 1);
  return { bytes: new Uint8Array(buffer), chars, view: new DataView(buffer) };
}

export const NO_MEMORY: Memory = /* @__PURE__ */ memoryOf(/* @__PURE__ */ new ArrayBuffer(0));

/** For a message that is to be written in the encoder's own memory. */
export const NO_ROOM: Room = { memory: undefined, startAt: 0, limit: 0 };

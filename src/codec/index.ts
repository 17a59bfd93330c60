export type { Classes, CustomClass } from "./classes.ts";
export { createDecoder } from "./decoder.ts";
export { createEncoder } from "./encoder.ts";
export { MAX_DEPTH } from "./limits.ts";
export { type Memory, memoryOf, NO_ROOM, type Room } from "./memory.ts";
export { createScale } from "./plain.ts";
export { notReceivable } from "./refusals.ts";
export { transfer } from "./transfer.ts";
export type { Decoder, Encoder } from "./types.ts";

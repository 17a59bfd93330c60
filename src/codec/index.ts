export type { Classes, CustomClass } from "./classes.ts";
export { Decoder } from "./decoder.ts";
export { Encoder } from "./encoder.ts";
export { MAX_DEPTH } from "./limits.ts";
export { type Memory, memoryOf, NO_ROOM, type Room } from "./memory.ts";
export { transfer } from "./transfer.ts";

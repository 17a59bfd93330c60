// The entry `stretto/shared`. It loads in an AudioWorklet.
import { allocateChecked } from "./allocate.ts";
import { recogniseCopies } from "./instances.ts";
import { setAllocate } from "./structure.ts";

setAllocate(allocateChecked);
recogniseCopies();

export { type ErrorCode, StrettoError } from "../core/errors.ts";
export { Barrier } from "./barrier.ts";
export { Latest } from "./latest.ts";
export { Mutex } from "./mutex.ts";
export { Ring, type RingOptions } from "./ring.ts";
export { Semaphore } from "./semaphore.ts";
export type { TypedArray, TypedArrayClass } from "./structure.ts";

export type { BlockPlan } from "./block.ts";
export { realClock, timerResolution, withTimeout } from "./clock.ts";
export { measure, measureBlocks, resultOf, speedUp } from "./engine.ts";
export { formatRatio, formatTime } from "./format.ts";
export type { Method, Trial } from "./methods.ts";
export { measureMethods, openSession, serveMethods } from "./methods.ts";
export { postMessageMethod } from "./post-message.ts";
export { type Port, parentPort, startThread, type Thread } from "./threads.ts";
export type {
  BlockVariant,
  Measurement,
  MeasureOptions,
  Progress,
  Variant,
  VariantResult,
  Workload,
} from "./types.ts";
export { echoWorkload, transferTrial } from "./workloads.ts";

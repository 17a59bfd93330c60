export { type ErrorCode, StrettoError } from "../core/errors.ts";
export type { Durations } from "../core/histogram.ts";
export { currentJob, type Job } from "../core/job.ts";
export type { JobOptions } from "../core/job-options.ts";
export { __development2 } from "./runtime/development.ts";
export { __machine1, __runtime1 } from "./runtime/version1.ts";
export { __enter2, __invoke2, __join2, __machine2, __resume2, __runtime2, __save2 } from "./runtime/version2.ts";
export { createScheduler } from "./scheduler.ts";
export type {
  Alarm,
  Culprit,
  Host,
  JobResult,
  Overrun,
  Resource,
  RunOptions,
  Scheduler,
  SchedulerOptions,
  SchedulerStats,
  TraceEvent,
} from "./types.ts";

export { type Classes, type CustomClass, transfer } from "./codec/index.ts";
export { type Capabilities, capabilities } from "./core/capabilities.ts";
export { type ErrorCode, StrettoError } from "./core/errors.ts";
export type { Durations } from "./core/histogram.ts";
export { currentJob, type Job } from "./core/job.ts";
export type { JobOptions } from "./core/job-options.ts";
export { callStacks } from "./link/call-stacks.ts";
export { callsTo } from "./link/calls-to.ts";
export { currentLink } from "./link/incoming-job.ts";
export { connect, expose } from "./link/link.ts";
export type { LinkOptions } from "./link/options.ts";
export { onRelease, release } from "./link/release.ts";
export { remote } from "./link/remote.ts";
export { type ServeOptions, serve } from "./link/serve.ts";
export type {
  Calls,
  Link,
  LinkStats,
  Remote,
  RemoteNotify,
  RemoteObject,
  RemoteStream,
  RemoteSync,
  Stub,
} from "./link/types.ts";
export { createPool } from "./pool/pool.ts";
export type { MapOptions, Pool, PoolCallOptions, PoolOptions, PoolStats, RemoteBroadcast } from "./pool/types.ts";
export type { Endpoint } from "./transport/endpoint.ts";
export { type WindowOptions, windowEndpoint } from "./transport/window.ts";

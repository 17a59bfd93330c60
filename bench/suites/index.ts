import { frames } from "../../src/lab/suites/frames/index.ts";
import { blocking } from "./blocking/index.ts";
import { idle } from "./calls/idle.ts";
import { payloads, records } from "./calls/payloads.ts";
import { calls, message, pinned } from "./calls/small.ts";
import { values } from "./calls/values.ts";
import type { Suite } from "./cases.ts";
import { codec } from "./codec.ts";
import { large } from "./links/large.ts";
import { objects } from "./links/objects.ts";
import { regions } from "./links/regions.ts";
import { streams } from "./links/streams.ts";
import { patterns, pinnedPatterns } from "./patterns/index.ts";
import { preemption } from "./preemption/index.ts";
import { ring } from "./ring.ts";
import { scheduler } from "./scheduler.ts";

/** The suites for every engine, in the order in which they run. A new suite needs only its file and a place here. */
export const SUITES: readonly Suite[] = [
  patterns,
  pinnedPatterns,
  calls,
  pinned,
  message,
  records,
  values,
  large,
  codec,
  ring,
  payloads,
  blocking,
  streams,
  objects,
  regions,
  scheduler,
  preemption,
  idle,
  frames,
];

/** Those for which the whole engine is held to one core. */
export const ON_ONE_CORE: readonly Suite[] = [pinnedPatterns, pinned];

import type { Suite } from "../suite.ts";
import { blocking } from "./blocking.ts";
import { calls } from "./calls.ts";
import { codec } from "./codec.ts";
import { idle } from "./idle.ts";
import { large } from "./large.ts";
import { memory } from "./memory.ts";
import { message } from "./message.ts";
import { objects } from "./objects.ts";
import { patterns, pinnedPatterns } from "./patterns.ts";
import { payloads } from "./payloads.ts";
import { pinned } from "./pinned.ts";
import { poolPatterns } from "./pool-patterns.ts";
import { pools } from "./pools.ts";
import { preemption } from "./preemption.ts";
import { records } from "./records.ts";
import { regions } from "./regions.ts";
import { ring } from "./ring.ts";
import { scheduler } from "./scheduler.ts";
import { streams } from "./streams.ts";
import { values } from "./values.ts";

/** Every suite, in the order in which they run. A new suite needs only its file and a place here. */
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
  pools,
  poolPatterns,
  scheduler,
  preemption,
  idle,
  memory,
];

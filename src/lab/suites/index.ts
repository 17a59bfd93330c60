import { blocking } from "./blocking/index.ts";
import { endToEnd } from "./end-to-end/index.ts";
import { everyday } from "./everyday/index.ts";
import { frames } from "./frames/index.ts";
import { patterns } from "./patterns/index.ts";
import { preemption } from "./preemption/index.ts";
import { selfCheck } from "./self-check/index.ts";
import { stringify } from "./stringify/index.ts";
import type { Suite } from "./suite.ts";
import { tasksets } from "./tasksets/index.ts";
import { threads } from "./threads/index.ts";

/** Every suite. Plans, the page, the commands and the report know them only through this list. */
export const SUITES: readonly Suite[] = [
  patterns,
  endToEnd,
  everyday,
  selfCheck,
  stringify,
  blocking,
  threads,
  preemption,
  tasksets,
  frames,
];

import { tasksets } from "../../src/lab/suites/tasksets/index.ts";
import type { Suite } from "./cases.ts";
import { memory } from "./links/memory.ts";
import { pools } from "./pools/index.ts";
import { poolPatterns } from "./pools/patterns.ts";
import { demos, size, soak } from "./scripts.ts";

/** One task set at each tenth of utilisation, up to 0.9. */
const nineTaskSets: Suite = { ...tasksets, entries: () => tasksets.entries?.().slice(0, 9) ?? [] };

/** The suites that run only in Node. */
export const SUITES: readonly Suite[] = [pools, poolPatterns, memory, nineTaskSets, demos, size, soak];

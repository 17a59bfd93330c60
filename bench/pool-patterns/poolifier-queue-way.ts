import type { OpenPool } from "../../src/lab/patterns/protocol.ts";
import { poolifierWith } from "./poolifier-way.ts";

/** Poolifier with its queue on, as in the suite `pools`. */
export const openPool: OpenPool = poolifierWith({
  enableTasksQueue: true,
  workerChoiceStrategy: "ROUND_ROBIN",
  // With stealing on, a call that follows a burst stays queued for ever.
  tasksQueueOptions: { taskStealing: false, tasksStealingOnBackPressure: false },
});

import { type TaskFunctions, ThreadWorker } from "poolifier";
import * as tasks from "./tasks.node.ts";

// A lower number is more urgent. One priority changes the kind of the pool's queues, so the app patterns go without.
const urgent = process.argv.includes("priorities") ? { taskFunction: tasks.urgent, priority: -10 } : tasks.urgent;

export default new ThreadWorker({ ...tasks, urgent } as TaskFunctions);

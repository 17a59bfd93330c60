import { type TaskFunctions, ThreadWorker } from "poolifier";
import { add, echo, work } from "./tasks.ts";

export default new ThreadWorker({ add, echo, work } as TaskFunctions);

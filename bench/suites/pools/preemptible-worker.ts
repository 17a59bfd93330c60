import { expose } from "stretto";
import { createScheduler } from "stretto/scheduler";
import { churn, urgent } from "./tasks.node.ts";

expose({ churn, urgent }, { scheduler: createScheduler() });

import workerpool from "workerpool";
import * as tasks from "./tasks.node.ts";

workerpool.worker({ ...tasks });

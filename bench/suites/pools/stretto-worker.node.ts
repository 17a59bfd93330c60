import { expose } from "stretto";
import * as tasks from "./tasks.node.ts";

expose({ ...tasks });

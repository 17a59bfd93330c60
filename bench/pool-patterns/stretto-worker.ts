import { expose } from "stretto";
import { add, echo, work } from "./tasks.ts";

expose({ add, echo, work });

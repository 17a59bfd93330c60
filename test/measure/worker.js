import { serveMethods } from "../../dist/lab/measure/index.js";
import { PLAN_METHODS } from "../../dist/lab/measure/methods/index.js";
import { FAULTY } from "./faulty-methods.js";

serveMethods([...Object.values(PLAN_METHODS), ...Object.values(FAULTY)]);

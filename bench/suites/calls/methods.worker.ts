import { serveMethods } from "../../../src/lab/measure/index.ts";
import * as methods from "../../methods/index.ts";

serveMethods(Object.values(methods));

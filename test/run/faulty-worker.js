import { PLAN_METHODS } from "../../dist/lab/measure/methods/index.js";
import { serveTrips } from "../../dist/lab/run/responder.js";
import { FAULTY } from "../measure/faulty-methods.js";

serveTrips([...Object.values(PLAN_METHODS), ...Object.values(FAULTY)]);

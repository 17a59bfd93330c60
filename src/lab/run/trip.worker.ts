// Every worker of a round trip.
import { PLAN_METHODS } from "../measure/methods/index.ts";
import { serveTrips } from "./responder.ts";

serveTrips(Object.values(PLAN_METHODS));

import { expose } from "stretto";
import { createScheduler } from "stretto/scheduler";
import { api } from "./objects-api.js";

expose(api, { scheduler: createScheduler() });

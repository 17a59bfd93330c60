import { createScheduler } from "stretto/scheduler";
import { serve } from "./guarantees-api.js";

serve({ scheduler: createScheduler() });

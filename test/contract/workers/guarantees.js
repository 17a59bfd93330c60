import { serve } from "./guarantees-api.js";

serve();

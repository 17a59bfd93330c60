import { fileURLToPath } from "node:url";

/** What compiled code imports. */
export const RUNTIME = "stretto/scheduler";

/** This copy's runtime, for files from which no other can be found. Copies work together. */
export const OWN_RUNTIME: URL = new URL("../../scheduler/index.js", import.meta.url);

/** The same, as a path. */
export const RUNTIME_PATH: string = fileURLToPath(OWN_RUNTIME);

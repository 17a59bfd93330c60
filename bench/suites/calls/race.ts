import { measureMethods, type Trial } from "../../../src/lab/measure/index.ts";
import { budget, type SuiteContext, type Targets, type Timed, toFindings } from "../cases.ts";

/** The script that serves every method. */
export const WORKER = new URL("./methods.worker.js", import.meta.url);

/** Measures methods against each other for about `timeBox` milliseconds, each on a worker of its own. */
export async function race<Input>(
  context: SuiteContext,
  trial: Omit<Trial<Input>, "script">,
  timeBox: number,
  targets: Targets,
): Promise<{ timings: Timed[] }> {
  return toFindings(await measureMethods({ ...trial, script: WORKER }, budget(context, timeBox)), targets);
}

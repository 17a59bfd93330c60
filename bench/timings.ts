import { type Measurement, measureMethods, speedUp, type Trial } from "../src/lab/measure/index.ts";
import { budget, type Context, type Findings } from "./suite.ts";

/** The least speed-up of the first contender, by rival's name. */
export type Targets = Record<string, number>;

/** The script that serves every method. */
export const WORKER = new URL("./worker.mjs", import.meta.url);

/** Sets the first contender against each of the others. */
export function toFindings(measured: Measurement, targets: Targets, transports: Record<string, string> = {}): Findings {
  const names = measured.variants.map(({ name }) => name);
  const unknown = Object.keys(targets).find((name) => !names.includes(name));
  if (unknown) throw new Error(`The target names ${unknown}, which was not measured.`);
  const timings = measured.variants.map((result, index) => ({
    ...result,
    transport: transports[result.name],
    speedUp: index === 0 ? undefined : speedUp(measured, names[0], result.name),
    target: targets[result.name],
  }));
  return { timings, resolution: measured.resolution };
}

/** Measures methods against each other for about `timeBox` milliseconds. */
export async function race<Input>(
  context: Context,
  trial: Omit<Trial<Input>, "script">,
  timeBox: number,
  targets: Targets,
): Promise<Findings> {
  const result = await measureMethods({ ...trial, script: WORKER }, budget(context, timeBox));
  return toFindings(result, targets, result.transports);
}

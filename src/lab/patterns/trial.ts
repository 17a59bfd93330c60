import { checkPayload } from "../payloads/check.ts";
import { type Host, LOADS, valueAt } from "./loads.ts";
import type { LoadName, Open, TrialOrder, TrialResult } from "./protocol.ts";

/** Starts a worker as an app would, and sends it the loads. The worker is left to end with its process or frame. */
export async function runTrial(
  { way, lastLoad }: TrialOrder,
  startWorker: (script: URL) => Worker,
  host: Host,
): Promise<TrialResult> {
  const from = performance.now();
  const worker = startWorker(new URL(way.worker));
  const { open }: { open: Open } = await import(way.main);
  const { calls, transport } = open(worker, way);
  const answer = await calls.echo(valueAt(0));
  const start = performance.now() - from;
  checkPayload(valueAt(0), answer);
  const loads: TrialResult["loads"] = {};
  for (const name of Object.keys(LOADS) as LoadName[]) {
    loads[name] = await LOADS[name](calls, host);
    if (name === lastLoad) break;
  }
  return { start, loads, transport: transport?.() };
}

import { checkPayload } from "../../../payloads/check.ts";
import { type Host, LOADS, valueAt } from "./loads.ts";
import type { LoadName, Open, OpenPool, TrialOrder, TrialResult, Way } from "./protocol.ts";

async function openWay(way: Way, startWorker: (script: URL) => Worker): Promise<ReturnType<Open>> {
  if (!way.worker) {
    const { openPool }: { openPool: OpenPool } = await import(way.main);
    return openPool(way.name);
  }
  const worker = startWorker(new URL(way.worker));
  const { open }: { open: Open } = await import(way.main);
  return open(worker, way);
}

/** Starts a worker as an app would, and sends it the loads. The worker is left to end with its process or frame. */
export async function runTrial(
  { way, lastLoad }: TrialOrder,
  startWorker: (script: URL) => Worker,
  host: Host,
): Promise<TrialResult> {
  const from = performance.now();
  const { calls, transport } = await openWay(way, startWorker);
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

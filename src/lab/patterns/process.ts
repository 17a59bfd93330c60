// The Node process of a trial. It takes the order as its argument, and prints the result, both as JSON.
import { setTimeout as sleep } from "node:timers/promises";
import { Worker as NodeWorker } from "node:worker_threads";
import { runTrial } from "./trial.ts";

const FRAME_MS = 16;

async function cpuTime(): Promise<number> {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

function fail(error: unknown): never {
  console.error(String(error));
  process.exit(1);
}

// Standard input ends if the parent is killed.
process.stdin.on("end", () => process.exit(1)).resume();

const startWorker = (script: URL): Worker => new NodeWorker(script).on("error", fail) as unknown as Worker;
const host = { nextFrame: () => sleep(FRAME_MS), cpuTime };
const result = await runTrial(JSON.parse(process.argv[2]), startWorker, host).catch(fail);
process.stdout.write(JSON.stringify(result), () => process.exit(0));

// The Node process of a trial.
import { setTimeout as sleep } from "node:timers/promises";
import { Worker as NodeWorker } from "node:worker_threads";
import { answerParent } from "../../../launcher/parent.ts";
import type { TrialOrder } from "./protocol.ts";
import { runTrial } from "./trial.ts";

const FRAME_MS = 16;

async function cpuTime(): Promise<number> {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

answerParent(
  (order: TrialOrder) =>
    new Promise((resolve, reject) => {
      const startWorker = (script: URL): Worker => new NodeWorker(script).on("error", reject) as unknown as Worker;
      runTrial(order, startWorker, { nextFrame: () => sleep(FRAME_MS), cpuTime }).then(resolve, reject);
    }),
);

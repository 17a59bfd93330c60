// The frame of a trial. It takes the order from the page around it, and answers with the result or an error's text.
import type { TrialOrder } from "./protocol.ts";
import { runTrial } from "./trial.ts";

/** It must not return the call's result: WebKit gives the wrong source to a message that is posted by a tail call. */
function answer(outcome: unknown): void {
  parent.postMessage(outcome, location.origin);
}

function startWorker(script: URL): Worker {
  const worker = new Worker(script, { type: "module" });
  worker.addEventListener("error", (event) => answer(event.message ?? "The worker's script did not load."));
  return worker;
}

function run(order: TrialOrder): void {
  const { cpuUrl } = order;
  runTrial(order, startWorker, {
    nextFrame: () => new Promise(requestAnimationFrame),
    cpuTime: async () => (cpuUrl ? (await (await fetch(cpuUrl)).json()).ms : undefined),
  }).then(answer, (error) => answer(String(error)));
}

// An order names scripts to run, so only the lab's own page may give one.
addEventListener("message", ({ origin, source, data }) => origin === location.origin && source === parent && run(data));

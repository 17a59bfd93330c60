import times from "lodash.times";
import { createScheduler } from "stretto/scheduler";

/** Keeps its thread until other code on that thread sets `state.interrupted`, or for 10 s if none can. */
function spin(state: { interrupted: boolean }): string {
  "use preempt";
  setTimeout(() => Object.assign(state, { interrupted: true }));
  const until = performance.now() + 10_000;
  while (performance.now() < until) if (state.interrupted) return "preempted";
  return "atomic";
}

/**
 * The job can suspend only if the package in the middle of its chain is compiled too.
 *
 * @preempt
 */
function spinThroughPackage(): string {
  return times(1, () => spin({ interrupted: false }))[0];
}

export function runBusyJob(): Promise<string> {
  return createScheduler().run(spinThroughPackage, []);
}

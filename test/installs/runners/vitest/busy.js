/** Keeps its thread until other code on that thread sets `state.interrupted`, or for 20 s if none can. */
export function stayBusy(state) {
  "use preempt";
  state.started();
  const until = performance.now() + 20_000;
  while (performance.now() < until) if (state.interrupted) return "preempted";
  return "atomic";
}

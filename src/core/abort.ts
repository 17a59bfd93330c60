/** The callbacks that wait for one signal. The set itself is the signal's `abort` listener. */
class Watchers extends Set<() => void> {
  handleEvent(): void {
    for (const callback of this) callback();
    this.clear();
  }
}

const watched: WeakMap<AbortSignal, Watchers> = /* @__PURE__ */ new WeakMap();

/**
 * Calls back when a signal aborts, and returns the function that stops watching. Any number of jobs share one
 * listener: Node warns past ten, and searches its list on every change. The listener goes with the last of them, since
 * a signal from `AbortSignal.any` or `AbortSignal.timeout` stays alive for as long as it has one.
 */
export function onAbort(signal: AbortSignal, callback: () => void): () => void {
  const watchers = watched.get(signal) ?? new Watchers();
  if (watchers.size === 0) {
    watched.set(signal, watchers);
    signal.addEventListener("abort", watchers);
  }
  watchers.add(callback);
  return () => {
    watchers.delete(callback);
    if (watchers.size === 0) signal.removeEventListener("abort", watchers);
  };
}

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

const cleanups = new Set<() => void>();

function runCleanups(): void {
  for (const cleanup of cleanups) cleanup();
}

function onSignal(signal: NodeJS.Signals): void {
  runCleanups();
  // Listening has switched off the signal's default action. Restore it, unless the program has a handler of its own.
  if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
}

/** Has `cleanup` run once: when the returned function is called, or else when this process exits or is interrupted. */
export function runByExit(cleanup: () => void): () => void {
  const run = (): void => {
    if (!cleanups.delete(run)) return;
    try {
      cleanup();
    } finally {
      if (cleanups.size === 0) watchExit("off");
    }
  };
  if (cleanups.size === 0) watchExit("on");
  cleanups.add(run);
  return run;
}

function watchExit(action: "on" | "off"): void {
  process[action]("exit", runCleanups);
  for (const signal of SIGNALS) process[action](signal, onSignal);
}

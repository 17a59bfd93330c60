import { FOR_SERVERS } from "../core/build.ts";
import { setImmediate } from "../core/globals.ts";
import { builtin, isBun, isDeno } from "../core/platform.ts";

/** A profiler that has run for longer than this many ms is started again, so that it tells of one slice alone. */
const STALE = 0.5;

/** Measures the garbage collector's pauses. */
export interface Collector {
  /** Called as a slice starts, with the time. */
  watch(time: number): void;
  /** How long the collector has held the thread since then, in ms. */
  pauses(): number;
}

/** Gives undefined outside Node, since no other platform lets a program measure the collector's pauses. */
export function createCollector(): Collector | undefined {
  const Profiler = FOR_SERVERS && !isDeno && !isBun && builtin<typeof import("node:v8")>("v8")?.GCProfiler;
  if (!FOR_SERVERS || !Profiler) return undefined;
  const profiler = new Profiler();
  let startedAt: number | undefined;
  const pauses = (): number => {
    const statistics = startedAt === undefined ? [] : profiler.stop().statistics;
    startedAt = undefined;
    return statistics.reduce((sum, { cost }) => sum + cost / 1000, 0);
  };
  return {
    pauses,
    watch(time) {
      if (startedAt !== undefined && time - startedAt < STALE) return;
      // A running profiler keeps a record of every collection. So stop it in the event loop's next turn.
      if (startedAt === undefined) setImmediate(pauses).unref();
      else profiler.stop();
      profiler.start();
      startedAt = time;
    },
  };
}

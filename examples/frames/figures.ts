import { clear, show } from "../common/panel.ts";
import type { Run } from "./workload/main.ts";

/** The task set repeats itself after this many ms, and the figures look back as far. */
export const CYCLE_MS = 10_000;

/** What was logged between two updates of the figures: about a second apart, or more after a freeze. */
interface Sample {
  from: number;
  to: number;
  latencies: number[];
  taskTime: number;
}

/** Shows a run's figures until `signal` aborts, and passes each second's count of frames to `onSecond`. */
export function showFigures({ log, countOverdue }: Run, onSecond: (rate: number) => void, signal: AbortSignal): void {
  let samples: Sample[] = [];
  let lastUpdate = performance.now();
  let endOfSecond = 1000;
  const isSecondOver = (): boolean => (log.frames.at(-1) ?? 0) >= endOfSecond;

  function showRates(): void {
    for (; isSecondOver(); endOfSecond += 1000) {
      const rate = log.frames.findIndex((time) => time >= endOfSecond);
      log.frames.splice(0, rate);
      onSecond(rate);
      show({ rate });
    }
  }

  function showLastCycle(): void {
    const now = performance.now();
    samples = samples.filter(({ to }) => to > now - CYCLE_MS);
    samples.push({ from: lastUpdate, to: now, latencies: log.latencies.splice(0), taskTime: log.taskTime });
    log.taskTime = 0;
    lastUpdate = now;
    const latencies = samples.flatMap((sample) => sample.latencies);
    const taskTime = samples.reduce((sum, sample) => sum + sample.taskTime, 0);
    show({
      latency: latencies.length > 0 ? `${Math.round(Math.max(...latencies))} ms` : "–",
      utilisation: `${Math.round((100 * taskTime) / (now - samples[0].from))}%`,
    });
  }

  function update(): void {
    if (isSecondOver()) {
      showRates();
      showLastCycle();
    }
    const overdue = countOverdue();
    const jobs = log.jobs + overdue;
    show({ missed: jobs > 0 ? `${log.missed + overdue} of ${jobs}` : "–", encrypted: log.encrypted, block: log.block });
  }

  clear("rate", "latency", "utilisation");
  update();
  const timer = setInterval(update, 100);
  signal.addEventListener("abort", () => clearInterval(timer));
}

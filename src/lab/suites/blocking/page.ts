import type { Measurement, MeasureOptions } from "../../measure/index.ts";
import { sharedMemoryLack } from "../../measure/methods/method.ts";
import { countFrames, type Frames, WHILE_CALLED } from "./frames.ts";
import { type Settings, STRETTO } from "./protocol.ts";
import { type RectWorkerOptions, withRectWorker } from "./rect-worker.ts";
import { WAY_METHODS } from "./ways.ts";

/** The engine's settings, a further variant, and a way to stop. */
export type BlockingOptions = Omit<Settings, "timeBox"> &
  Omit<RectWorkerOptions, "onProgress"> &
  Pick<MeasureOptions, "onFailure">;

/** What `measureBlocking` found. Plain data. */
export interface BlockingResult {
  /** The time of one call, for each variant that works here: Stretto, the five ways, then the rival. */
  measurement: Measurement;
  /** Why each of the others does not, by name. Under `WHILE_CALLED`, why there are no `frames`. */
  lacking: Record<string, string>;
  frames?: Frames;
}

/** The part of the time box that goes to timing calls. The rest goes to counting frames. */
const CALLS_SHARE = 0.6;

/**
 * In a page: times `getBoundingClientRect()` from a worker, by `link.sync` and in the five ways of the Atomics
 * Throughput Benchmark, then counts frames during a run of `link.sync` calls. `script` calls `serveBlocking`.
 * Takes about `timeBox` ms after the warm-up, but never fewer rounds than an interval needs.
 */
export async function measureBlocking(
  script: URL,
  timeBox: number,
  onProgress?: (fraction: number) => void,
  { rival, signal, onFailure, ...settings }: BlockingOptions = {},
): Promise<BlockingResult> {
  const relay = (fraction: number): void => onProgress?.(fraction * CALLS_SHARE);

  return withRectWorker(script, { rival, signal, onProgress: relay }, async (worker) => {
    const { link, buffers, expected } = worker;
    const unshared = link.transport === "shared" ? undefined : "The page and its worker share no memory.";
    const lacks = new Map([[STRETTO, sharedMemoryLack() ?? unshared]]);
    for (const way of WAY_METHODS) lacks.set(way.name, way.lack?.());
    if (rival) lacks.set(rival.name, sharedMemoryLack());
    const names = [...lacks.keys()].filter((name) => !lacks.get(name));
    const lacking: Record<string, string> = {};
    for (const [name, why] of lacks) if (why) lacking[name] = why;

    const order = { names, buffers, expected, settings: { ...settings, timeBox: timeBox * CALLS_SHARE } };
    const { measurement, failed } = await link.call.measure(order);
    for (const failure of failed) {
      if (!onFailure) throw new Error(`${failure.name}: ${failure.reason}`);
      onFailure(failure);
    }

    onProgress?.(CALLS_SHARE);
    const noCalls = lacking[STRETTO] ?? failed.find(({ name }) => name === STRETTO)?.reason;
    const frames = noCalls ? undefined : await countFrames(worker, timeBox * (1 - CALLS_SHARE), measurement.seed);
    if (!frames) lacking[WHILE_CALLED] = noCalls ?? "The page drew no frames. Keep its tab in view.";
    onProgress?.(1);
    return { measurement, lacking, frames };
  });
}

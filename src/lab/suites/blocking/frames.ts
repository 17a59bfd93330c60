import { type BlockVariant, type Measurement, measureBlocks, realClock } from "../../measure/index.ts";
import { BLOCKS_NEEDED } from "../../statistics/index.ts";
import type { RectWorker } from "./rect-worker.ts";

/** The name of the frames drawn while the page serves blocking calls. */
export const WHILE_CALLED = "serving calls";
/** The name of the frames drawn while it has nothing to do. */
export const AT_REST = "at rest";

const MIN_BLOCK = 100;
const FRAME_PATIENCE = 2000;

/** How a page draws while it serves `link.sync` calls without a break. */
export interface Frames {
  /** The time from one animation frame to the next, `WHILE_CALLED` and `AT_REST`. Each frame is a sample. */
  intervals: Measurement;
}

class NoFrames extends Error {}

/** The time at which the next frame's callbacks run, or nothing if the page is not being drawn. */
function nextFrame(): Promise<number | undefined> {
  return new Promise((resolve) => {
    const cancel = realClock.alarm(FRAME_PATIENCE, () => resolve(undefined));
    requestAnimationFrame(() => {
      cancel();
      resolve(performance.now());
    });
  });
}

/** The intervals from the frame before `work` to the frame after it, so that a page frozen throughout shows as such. */
async function intervalsDuring(work: () => Promise<unknown>): Promise<number[]> {
  let previous = await nextFrame();
  if (previous === undefined) throw new NoFrames();
  let working = true;
  const intervals: number[] = [];
  const done = work().finally(() => {
    working = false;
  });
  // It is awaited below; until then a failure is no unhandled rejection.
  done.catch(() => {});
  while (working && !document.hidden) {
    const now = await nextFrame();
    if (now === undefined) continue;
    intervals.push(now - previous);
    previous = now;
  }
  await done;
  if (document.hidden || intervals.length === 0) throw new NoFrames();
  return intervals;
}

/** Alternates calls and rests for about `timeBox` ms. Gives nothing if the page draws no frames. */
export async function countFrames(worker: RectWorker, timeBox: number, seed: number): Promise<Frames | undefined> {
  // Each of the two has a block in every round, and one to warm up.
  const block = Math.max(MIN_BLOCK, timeBox / (BLOCKS_NEEDED + 1) / 2);
  const call = (): Promise<number> => worker.link.call.callRepeatedly(worker.expected, block, Number.POSITIVE_INFINITY);
  const variants: BlockVariant[] = [
    { name: WHILE_CALLED, maxBatch: 1, runBlock: () => intervalsDuring(call) },
    { name: AT_REST, maxBatch: 1, runBlock: () => intervalsDuring(() => realClock.sleep(block)) },
  ];
  try {
    const options = { seed, warmUp: 0, timeBox: 0, timeout: Number.POSITIVE_INFINITY };
    return { intervals: await measureBlocks(variants, options) };
  } catch (error) {
    if ((error as Error).cause instanceof NoFrames) return undefined;
    throw error;
  }
}

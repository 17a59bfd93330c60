import { type Measurement, realClock, timerResolution, type VariantResult } from "../../measure/index.ts";
import { BLOCKS_NEEDED, estimate, percentiles, Random } from "../../statistics/index.ts";
import type { RectWorker } from "./rect-worker.ts";

/** The name of the frames drawn while the page serves blocking calls. */
export const WHILE_CALLED = "in a storm";
/** The name of the frames drawn while it has nothing to do. */
export const AT_REST = "at rest";

const MIN_BLOCK = 100;
const FRAME_PATIENCE = 2000;

/** How a page draws during a storm of `link.sync` calls. */
export interface Frames {
  /** The time from one animation frame to the next, `WHILE_CALLED` and `AT_REST`. The count of samples is that of frames. */
  intervals: Measurement;
  /** The calls served in all storms. */
  calls: number;
}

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
async function intervalsDuring(work: () => Promise<unknown>): Promise<number[] | undefined> {
  let previous = await nextFrame();
  if (previous === undefined) return undefined;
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
  return document.hidden || intervals.length === 0 ? undefined : intervals;
}

function summarise(name: string, rounds: number[][]): VariantResult {
  const blocks = rounds.map((intervals) => intervals.reduce((sum, each) => sum + each) / intervals.length);
  return { name, blocks, time: estimate(blocks), batch: 1, percentiles: percentiles(rounds.flat()) };
}

/** Interleaves storms and rests for about `timeBox` ms. Gives nothing if the page draws no frames. */
export async function countFrames(stage: RectWorker, timeBox: number, seed: number): Promise<Frames | undefined> {
  const block = Math.max(MIN_BLOCK, timeBox / BLOCKS_NEEDED / 2);
  let calls = 0;
  const storm = async (): Promise<void> => {
    calls += await stage.link.call.callRepeatedly(stage.expected, block, Number.POSITIVE_INFINITY);
  };
  const lanes = [
    { name: WHILE_CALLED, work: storm, rounds: [] as number[][] },
    { name: AT_REST, work: () => realClock.sleep(block), rounds: [] as number[][] },
  ];
  const random = new Random(seed);
  for (let round = 0; round < BLOCKS_NEEDED; round++) {
    for (const { work, rounds } of random.shuffled(lanes)) {
      const intervals = await intervalsDuring(work);
      if (!intervals) return undefined;
      rounds.push(intervals);
    }
  }
  const variants = lanes.map(({ name, rounds }) => summarise(name, rounds));
  return { intervals: { seed, resolution: timerResolution(realClock), rounds: BLOCKS_NEEDED, variants }, calls };
}

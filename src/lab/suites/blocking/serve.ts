import { expose } from "../../../index.ts";
import { measure, type Variant } from "../../measure/index.ts";
import type { Failure } from "../../results/format.ts";
import { checkRect, ELEMENTS, type PageApi, STRETTO, type WorkerApi } from "./protocol.ts";
import { shareEndpoint, WAY_METHODS } from "./ways.ts";

/** `callRepeatedly` reads the clock once in this many calls. */
const CALLS_PER_READING = 100;

/** In a worker: measures what the page orders. `rival` is the worker's end of the page's `Rival`. */
export function serveBlocking(rival?: Promise<Variant<number>>): void {
  const wiringOf = shareEndpoint(self as unknown as Worker, new AbortController().signal);
  const api: WorkerApi = {
    async measure({ names, buffers, expected, settings }) {
      const variants: Variant<number>[] = [];
      if (names.includes(STRETTO)) variants.push({ name: STRETTO, run: (element) => link.sync.rect(element) });
      for (const way of WAY_METHODS.filter(({ name }) => names.includes(name))) {
        variants.push({ name: way.name, run: (await way.open(wiringOf(way, buffers))).call });
      }
      const other = await rival;
      if (other && names.includes(other.name)) variants.push(other);
      let turn = 0;
      const check = (element: number, rect: unknown): void => checkRect(expected[element], rect);
      const failed: Failure[] = [];
      const measurement = await measure(
        variants,
        { next: () => turn++ % ELEMENTS, check, checkEveryRun: true },
        {
          ...settings,
          onProgress: (fraction) => link.notify.progress(fraction),
          onFailure: (failure) => failed.push(failure),
        },
      );
      return { measurement, failed };
    },

    callRepeatedly(expected, ms, maxCalls) {
      const end = performance.now() + ms;
      let calls = 0;
      while (calls < maxCalls && (calls % CALLS_PER_READING !== 0 || performance.now() < end)) {
        const element = calls++ % ELEMENTS;
        checkRect(expected[element], link.sync.rect(element));
      }
      return calls;
    },
  };
  const link = expose<PageApi>(api);
}

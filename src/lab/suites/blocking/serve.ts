import { expose } from "../../../index.ts";
import { measure, type Variant } from "../../measure/index.ts";
import { checkRect, ELEMENTS, type PageApi, STRETTO, type WorkerApi } from "./protocol.ts";
import { openWays } from "./ways.ts";

/** A storm reads the clock once in this many calls. */
const CALLS_PER_READING = 100;

/** In a worker: measures what the page orders. `rival` is the worker's end of the page's `Rival`. */
export function serveBlocking(rival?: Promise<Variant<number>>): void {
  const makeWays = openWays();
  const api: WorkerApi = {
    async measure({ names, buffers, expected, settings }) {
      const stretto = { name: STRETTO, run: (element: number) => link.sync.rect(element) };
      const all = [stretto, ...makeWays(buffers), ...(rival ? [await rival] : [])];
      let turn = 0;
      return measure(
        all.filter(({ name }) => names.includes(name)),
        {
          next: () => turn++ % ELEMENTS,
          check: (element, rect) => checkRect(expected[element], rect),
          checkEveryRun: true,
        },
        { ...settings, onProgress: (progress) => link.notify.progress(progress) },
      );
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

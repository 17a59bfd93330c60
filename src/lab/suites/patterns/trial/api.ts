const HANDLER_MS = 0.5;

const ownTimes: number[] = [];

/** What the worker of every way offers. */
export const api = {
  add: (a: number, b: number): number => a + b,
  echo: (value: unknown): unknown => value,
  /** Keeps the thread busy for half a millisecond, then echoes. */
  work(value: unknown): unknown {
    const from = performance.now();
    let took = 0;
    while (took < HANDLER_MS) took = performance.now() - from;
    ownTimes.push(took);
    return value;
  },
  /** How long each call of `work` really ran, in ms. */
  workTimes: (): number[] => ownTimes,
};

/** The type of {@link api}. */
export type Api = typeof api;

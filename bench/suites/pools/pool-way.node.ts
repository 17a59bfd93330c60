import type { OpenPool } from "../../../src/lab/suites/patterns/trial/protocol.ts";
import { POOLS, SIZE } from "./open.ts";

/** The calls of a trial, through the pool of that name. */
export const openPool: OpenPool = async (name) => {
  const { run } = await POOLS[name]({ size: SIZE, cold: true });
  const ownTimes: number[] = [];
  return {
    calls: {
      add: (a, b) => run("add", { a, b }),
      echo: (value) => run("echo", value),
      async work(value) {
        const [answer, took] = await run("work", value);
        ownTimes.push(took);
        return answer;
      },
      workTimes: async () => ownTimes,
    },
  };
};

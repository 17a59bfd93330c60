import type { Calls } from "../../src/lab/patterns/protocol.ts";
import type * as tasks from "./tasks.ts";

/** The calls of a trial, through any pool's way to run a task. */
export function callsThrough(run: (task: keyof typeof tasks, input: unknown) => Promise<unknown>): Calls {
  const ownTimes: number[] = [];
  return {
    add: (a, b) => run("add", { a, b }) as Promise<number>,
    echo: (value) => run("echo", value),
    async work(value) {
      const [answer, took] = (await run("work", value)) as ReturnType<typeof tasks.work>;
      ownTimes.push(took);
      return answer;
    },
    workTimes: async () => ownTimes,
  };
}

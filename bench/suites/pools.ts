import type { CASES } from "../pools/cases.ts";
import type { Case, Suite } from "../suite.ts";

/** The cases are a bundle of their own, because pages load this file too, and the rivals need Node. */
function poolCase(name: string, key: keyof typeof CASES): Case {
  return {
    name,
    async run(context) {
      const bundle: { CASES: typeof CASES } = await import(new URL("./pools/cases.mjs", import.meta.url).href);
      return bundle.CASES[key](context);
    },
  };
}

/** `createPool` beside piscina, tinypool, workerpool and poolifier. */
export const pools: Suite = {
  name: "pools",
  about: "worker pools of equal size: one worker for each core, up to 4",
  nodeOnly: "most of the rival pools run only in Node",
  cases: [
    poolCase("tiny tasks, one by one", "oneByOne"),
    poolCase("tiny tasks, 1,000 in flight", "inFlight"),
    poolCase("tiny tasks, one by one, one worker", "oneWorkerOneByOne"),
    poolCase("tiny tasks, 1,000 in flight, one worker", "oneWorkerInFlight"),
    poolCase("tasks of 10 ms", "even"),
    poolCase("a mix of 99% at 0.1 ms and 1% at 100 ms", "mixed"),
    poolCase("an urgent 1 ms call among 200 ms jobs", "urgentCall"),
    poolCase("the book's server: a request, and event-loop delay", "server"),
    poolCase("a million queued calls; slow rivals are capped at fewer", "backlog"),
    poolCase("8 workers on 2 cores, 1,000 in flight", "crowdedTiny"),
    poolCase("8 workers on 2 cores, 10 ms each", "crowdedEven"),
  ],
};

import { availableParallelism } from "node:os";
import { pinnableCores, pinThisProcess } from "../../../src/lab/launcher/cores.ts";
import { type Case, type Suite, skip } from "../cases.ts";
import { backlog } from "./backlog.ts";
import { SIZE } from "./open.ts";
import { server } from "./server.ts";
import { even, inFlight, mixed, NEARLY, oneByOne } from "./throughput.ts";
import { urgentCall } from "./urgent.ts";

const BESIDE_LINK = { size: 1, rivals: ["plain link"] };

/** A pool may take this many times as long as a plain link. */
const POOL_OVERHEAD = 1.5;

function onTwoCores(measure: Case["measure"]): Case["measure"] {
  return async (context) => {
    if (availableParallelism() === 2) return measure(context);
    const cores = pinnableCores();
    if (cores.length < 2) return skip("needs exactly 2 cores, or more with Linux and taskset");
    pinThisProcess(cores.slice(0, 2));
    return measure(context).finally(() => pinThisProcess(cores));
  };
}

const CASES: Record<string, Case["measure"]> = {
  "tiny tasks, one by one": (context) => oneByOne(context, { size: SIZE }, 10),
  "tiny tasks, 1,000 in flight": (context) => inFlight(context, 1000, { size: SIZE }, 10),
  "tiny tasks, one by one, one worker": (context) => oneByOne(context, BESIDE_LINK),
  "tiny tasks, 1,000 in flight, one worker": (context) => inFlight(context, 1000, BESIDE_LINK, 1 / POOL_OVERHEAD),
  "tasks of 10 ms": (context) => even(context, NEARLY),
  "a mix of 99% at 0.1 ms and 1% at 100 ms": mixed,
  "an urgent 1 ms call among 200 ms jobs": urgentCall,
  "the book's server: a request, and event-loop delay": server,
  "a million queued calls; slow rivals are capped at fewer": backlog,
  "8 workers on 2 cores, 1,000 in flight": onTwoCores((context) => inFlight(context, 1000, { size: 8 }, 1)),
  "8 workers on 2 cores, 10 ms each": onTwoCores((context) => even(context, 1, 8, 2)),
};

/** `createPool` beside piscina, tinypool, workerpool and poolifier. "The book" is "Multithreaded JavaScript". */
export const pools: Suite = {
  name: "pools",
  about: "worker pools of equal size: one worker for each core, up to 4",
  cases: Object.entries(CASES).map(([name, measure]) => ({ name, measure })),
};

import { release } from "../../../src/index.ts";
import { measure } from "../../../src/lab/measure/index.ts";
import {
  budget,
  type Case,
  expectResult,
  type Findings,
  isV8,
  list,
  type Suite,
  type SuiteContext,
  skip,
  toFindings,
} from "../cases.ts";
import { growth, NO_HEAPS } from "./heaps.ts";
import { type WorkerLink, withLinkWorker } from "./link.ts";

type Add = (n: number) => Promise<number>;
type Reach = (link: WorkerLink) => Add | Promise<Add>;

const IN_FLIGHT = 1000;
/** At most 1.25 times the time of a plain call. */
const TARGET = 0.8;

/** Each call looks its method up anew, as an app's code does. */
const byPath: Reach = (link) => (n) => link.call.adder.add(n, 1);
const byStub: Reach = async (link) => {
  const adder = await link.call.createAdder();
  return (n) => adder.add(n, 1);
};

/** `add(n, 1)` of a remote object beside that of the API, `count` calls at a time. */
function againstPlain(name: string, reach: Reach, count: number): Case {
  const together = (add: Add) => (n: number) =>
    count === 1 ? add(n) : Promise.all(list(count, () => add(n))).then((sums) => sums[count - 1]);
  const measureCalls = (context: SuiteContext): Promise<Findings> =>
    withLinkWorker(async (link) => {
      const contenders = [
        { name: "remote", run: together(await reach(link)) },
        { name: "plain", run: together((n) => link.call.add(n, 1)) },
      ];
      let next = 0;
      const check = (n: number, sum: unknown): void => expectResult(sum, n + 1);
      const workload = { next: () => next++, check, operations: count };
      return toFindings(await measure(contenders, workload, budget(context, 3000)), { plain: TARGET });
    });
  return { name, measure: measureCalls };
}

async function manyObjects(context: SuiteContext): Promise<Findings> {
  if (!isV8(context)) return skip(NO_HEAPS);
  return withLinkWorker(async (link) => {
    let made = 0;
    async function useOne(): Promise<void> {
      const adder = await link.call.createAdder();
      if ((await adder.add(made++, 0)) >= made) throw new Error("An object gave a wrong sum.");
      release(adder);
    }
    async function useMany(count: number): Promise<void> {
      for (let done = 0; done < count; done += IN_FLIGHT) await Promise.all(list(IN_FLIGHT, useOne));
      const disposed = await link.call.disposed();
      if (disposed !== made) throw new Error(`Of ${made} objects, ${disposed} were disposed.`);
    }
    // The tables that hold objects weakly grow to what one round of the garbage collector lets pile up.
    await useMany(100_000);
    return { amounts: await growth(() => useMany(context.quick ? 100_000 : 1_000_000), link) };
  });
}

/** What calls of remote objects cost. */
export const objects: Suite = {
  name: "objects",
  about: "calls through a path or a stub, beside plain ones",
  cases: [
    againstPlain("a path, one by one", byPath, 1),
    againstPlain("a path, 1,000 in flight", byPath, IN_FLIGHT),
    againstPlain("a stub, one by one", byStub, 1),
    againstPlain("a stub, 1,000 in flight", byStub, IN_FLIGHT),
    { name: "memory after objects are made, called and released", measure: manyObjects },
  ],
};

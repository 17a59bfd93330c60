import { connect, transfer } from "../../../src/index.ts";
import { realClock } from "../../../src/lab/measure/index.ts";
import { checkPayload, type PayloadSpec, payloadSource } from "../../../src/lab/payloads/index.ts";
import type { Amount, Case, Findings, Suite } from "../cases.ts";
import { FLAT_BYTES, readHeaps } from "./heaps.ts";
import { type WorkerLink, withLinkWorker } from "./link.ts";
import type { LinkApi } from "./link.worker.ts";

const MIB = 2 ** 20;
const IN_FLIGHT = 1000;
const READINGS = 10;
const IDLE_LINKS = 10;

async function withLink(work: (link: WorkerLink) => Promise<Amount[]>): Promise<Findings> {
  return { amounts: await withLinkWorker(work) };
}

/** The most that each thread grows beyond its size after the first tenth of the calls, which fills the caches. */
function flat(
  name: string,
  call: (link: WorkerLink, index: number) => [reply: Promise<unknown>, expected: unknown],
): Case {
  return {
    name,
    measure: ({ quick }) =>
      withLink(async (link) => {
        const total = quick ? 300_000 : 10_000_000;
        const held = { main: [] as number[], worker: [] as number[] };
        for (let done = 0; done < total; done += IN_FLIGHT) {
          const calls = Array.from({ length: IN_FLIGHT }, (_, i) => call(link, done + i));
          const replies = await Promise.all(calls.map(([reply]) => reply));
          checkPayload(calls[IN_FLIGHT - 1][1], replies[IN_FLIGHT - 1]);
          if ((done + IN_FLIGHT) % (total / READINGS) === 0) {
            const { main, worker } = await readHeaps(link);
            held.main.push(main);
            held.worker.push(worker);
          }
        }
        return Object.entries(held).map(([thread, [first, ...later]]) => ({
          name: `${thread} thread's growth, ${total.toLocaleString("en-US")} calls`,
          value: Math.max(...later) - first,
          unit: "bytes",
          limit: FLAT_BYTES,
        }));
      }),
  };
}

/** Opens many links to one worker, so that the worker's own memory is left out. Each first carries `spec`. */
function idleLink(name: string, spec: PayloadSpec): Case {
  return {
    name,
    measure: ({ entry: { seed } }) =>
      withLink(async (first) => {
        const links: WorkerLink[] = [];
        const payload = payloadSource(spec, seed)();
        const addLink = async (): Promise<void> => {
          const { port1, port2 } = new MessageChannel();
          await first.call.adopt(transfer(port2, [port2]));
          const link = connect<LinkApi>(port1);
          links.push(link);
          checkPayload(payload, await link.call.echo(payload));
        };
        const bothThreads = async (): Promise<number> => {
          await realClock.sleep(300);
          const { main, worker } = await readHeaps(first);
          return main + worker;
        };
        // One link comes before the first reading, so that compiled code is not counted.
        await addLink();
        const before = await bothThreads();
        for (let i = 0; i < IDLE_LINKS; i++) await addLink();
        const value = ((await bothThreads()) - before) / IDLE_LINKS;
        await Promise.all(links.map((link) => link.close()));
        return [{ name: "both ends", value, unit: "bytes", limit: MIB }];
      }),
  };
}

/** What a link keeps. Only Node can force a collection and then read a worker's heap. */
export const memory: Suite = {
  name: "memory",
  about: "heap and buffers after garbage collection",
  cases: [
    flat("many calls", (link, index) => [link.call.add(index, 1), index + 1]),
    flat("ever-new shapes", (link, index) => {
      const value = { [`key${index}`]: index };
      return [link.call.echo(value), value];
    }),
    idleLink("an idle link", { kind: "record" }),
    idleLink("an idle link, after 100,000 records", { kind: "records", count: 100_000 }),
  ],
};

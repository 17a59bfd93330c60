import type { AddressInfo } from "node:net";
import Fastify from "fastify";
import { startNode } from "../../../src/lab/launcher/processes.ts";
import { type BlockVariant, measureBlocks } from "../../../src/lab/measure/index.ts";
import { percentiles, sum } from "../../../src/lab/statistics/index.ts";
import { type Findings, type SuiteContext, type Timed, timed, toFindings } from "../cases.ts";
import { againstAll, withPools } from "./contenders.ts";
import type { Burst, BurstResult } from "./load.node.ts";
import { SIZE } from "./open.ts";
import { render } from "./tasks.node.ts";

const NAMES = { me: "Ada", you: "Grace" };
const PAGE = "<em>Ada loves Grace</em> ".repeat(80);
const DELAY_EVERY = 2;

/** What the server saw of one burst. */
interface Watch {
  first?: number;
  last: number;
  delays: number[];
}

/** The book's measure of event-loop delay: how long a `setImmediate` takes. Each block counts by its mean. */
function delayTimings(delays: Map<string, number[][]>): Timed[] {
  const meansOf = (blocks: number[][]): number[] => blocks.map((block) => sum(block) / block.length);
  const [ours] = [...delays.values()].map(meansOf);
  return [...delays].map(([name, samples], index) => ({
    ...timed(`${name}, delay`, meansOf(samples), index === 0 ? undefined : ours),
    percentiles: percentiles(samples.flat()),
  }));
}

/** The book's server, with one route for each pool and one that renders on the main thread. Times are for a request. */
export function server({ quick, entry: { seed } }: SuiteContext): Promise<Findings> {
  const amount = quick ? 500 : 2000;
  return withPools({ size: SIZE }, async (pools) => {
    const routes = [
      ...pools.map((pool) => ({ name: pool.name, page: () => pool.run("render", NAMES) })),
      { name: "main thread", page: async () => render(NAMES) },
    ];
    let watch: Watch = { last: 0, delays: [] };
    let served = 0;
    const app = Fastify({ forceCloseConnections: true });
    for (const [index, { page }] of routes.entries()) {
      app.get(`/${index}`, async () => {
        watch.first ??= performance.now();
        const html = await page();
        served++;
        watch.last = performance.now();
        return html;
      });
    }
    await app.listen({ host: "127.0.0.1", port: 0 });
    const { port } = app.server.address() as AddressInfo;
    const load = startNode(new URL("./load.node.js", import.meta.url));
    const sampler = setInterval(() => {
      if (served === 0 || served >= amount) return;
      const from = performance.now();
      setImmediate(() => watch.delays.push(performance.now() - from));
    }, DELAY_EVERY);

    const delays = new Map(routes.map(({ name }) => [name, [] as number[][]]));
    const contenders = routes.map(
      ({ name }, index): BlockVariant => ({
        name,
        maxBatch: 1,
        async runBlock(_plan, _expected, round) {
          watch = { last: 0, delays: [] };
          served = 0;
          const burst: Burst = { port, path: `/${index}`, amount, expectBody: PAGE };
          const { answered, faults } = await load.ask<BurstResult>(burst);
          if (faults > 0 || answered !== amount)
            throw new Error(`${answered} of ${amount} answered; ${faults} faults.`);
          if (round !== undefined) delays.get(name)?.push(watch.delays);
          return [(watch.last - (watch.first as number)) / amount];
        },
      }),
    );
    try {
      const measured = await measureBlocks(contenders, { seed, timeBox: quick ? 0 : 22_000, warmUp: quick ? 0 : 600 });
      const { timings } = toFindings(measured, againstAll(pools, 1));
      return { timings: [...timings, ...delayTimings(delays)] };
    } finally {
      clearInterval(sampler);
      load.kill();
      await app.close();
    }
  });
}

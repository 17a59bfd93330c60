import { connect, currentJob, expose, type Link, type RemoteStream, transfer } from "stretto";

type Exactly<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function exactly<Expected>(): <Actual>(
  value: Actual,
  ...ok: Exactly<Expected, Actual> extends true ? [] : [never]
) => void;

type Json = number | string | Json[] | { [key: string]: Json };
class Point {
  #x = 0;
  length() {
    return this.#x;
  }
}

const api = {
  version: 1,
  add: (a: number, b: number) => a + b,
  async load(id: string, options?: { fresh: boolean }) {
    return { id, options, when: new Date(), pair: [1, "a"] as [number, string] };
  },
  json: (value: Json): Json => value,
  point: (point: Point) => point,
  invert: (pixels: Uint8Array) => pixels,
  each: (list: number[], visit: (n: number) => Promise<void>) => void [list, visit],
  sortBy: (options: { key: (n: number) => Promise<string> }) => void options,
  subscribe: () => ({ stop: (reason: string) => reason.length }),
  *numbers() {
    yield 1;
    return "end";
  },
  async sum(numbers: AsyncIterable<number>) {
    return void numbers;
  },
};

declare const worker: Worker;
declare const port: MessagePort;
declare const nodeWorker: import("node:worker_threads").Worker;
declare const nodePort: import("node:worker_threads").MessagePort;
const link = connect<typeof api>(worker, { transport: "auto", classes: { Point } });
export const links: Link<typeof api>[] = [connect(port), connect(nodeWorker), connect(nodePort), expose({})];

exactly<Promise<number>>()(link.call.add(1, 2));
exactly<Promise<number>>()(link.with({ deadline: 16 }).add(1, 2));
exactly<Promise<number>>()(link.with(currentJob()).add(1, 2));
exactly<number>()(link.sync.add(1, 2));
exactly<string>()(link.syncWith({ timeout: 5 }).load("a").id);
exactly<Date>()((await link.call.load("a", { fresh: true })).when);
exactly<[number, string]>()((await link.call.load("a")).pair);
exactly<Point>()(await link.call.point(new Point()));
exactly<Promise<number>>()((await link.call.subscribe()).stop("done"));
exactly<RemoteStream<number, string>>()(await link.call.numbers());
export const json: Json = await link.call.json({ a: [1, { b: "c" }] });

const pixels = new Uint8Array(4);
await link.call.invert(transfer(pixels, [pixels.buffer]));
await link.call.each([1], (n) => [n].push(n));
await link.call.sortBy({ key: (n) => n.toFixed() });
await link.call.sum(api.numbers());
await link.call.sum(await link.call.numbers());
for await (const n of await link.call.numbers()) exactly<number>()(n);
{
  await using scoped = connect<typeof api>(worker);
  scoped.notify.add(1, 2);
}

// @ts-expect-error no such method
link.call.subtract(1, 2);
// @ts-expect-error not a function
link.call.version();
// @ts-expect-error wrong type of argument
link.call.add(1, "2");
// @ts-expect-error too few arguments
link.notify.add(1);
// @ts-expect-error too many arguments
link.sync.add(1, 2, 3);
// @ts-expect-error wrong field
link.call.load("a", { fresh: 1 });
// @ts-expect-error wrong result of a callback
link.call.sortBy({ key: (n) => n });
// @ts-expect-error a notification has no result
link.notify.add(1, 2).then;
// @ts-expect-error no such job option
link.with({ dedline: 1 });
// @ts-expect-error no such transport
connect(worker, { transport: "fast" });
// @ts-expect-error not an endpoint
connect({});
// @ts-expect-error the helper itself can fail
exactly<string>()(1);

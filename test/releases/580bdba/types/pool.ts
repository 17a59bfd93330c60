import { createPool, type Pool, type PoolStats } from "stretto";

type Exactly<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function exactly<Expected>(): <Actual>(
  value: Actual,
  ...ok: Exactly<Expected, Actual> extends true ? [] : [never]
) => void;

interface Api {
  add(a: number, b: number): number;
  measure(text: string): Promise<number>;
}

declare const spawn: () => Worker;
const pool = createPool<Api>(spawn, { size: 2, setup: (link) => link.call.measure("warm") });
exactly<Pool<Api>>()(pool);
exactly<Promise<number>>()(pool.call.add(1, 2));
exactly<Promise<number>>()(pool.with({ key: "a", deadline: 16 }).measure("a"));
exactly<Promise<number[]>>()(pool.broadcast.measure("a"));
exactly<AsyncGenerator<number, void, undefined>>()(pool.map("measure", new Set(["a"]), { ordered: false }));
exactly<PoolStats>()(pool.stats());

// @ts-expect-error No such method.
pool.call.subtract(1, 2);
// @ts-expect-error No such method.
pool.map("subtract", [1]);
// @ts-expect-error The items are the method's first argument.
pool.map("measure", [1]);
// @ts-expect-error The arguments are checked.
pool.broadcast.add("1", 2);
// @ts-expect-error A key is a string or a number.
pool.with({ key: {} });
// @ts-expect-error No such strategy.
createPool(spawn, { strategy: "fastest" });
// @ts-expect-error It takes a function that makes a worker.
createPool(spawn());

// Code that is written for any API.
import { connect, createPool, type Link, type Pool, type Remote } from "stretto";

// biome-ignore lint/suspicious/noExplicitAny: this is what apps write
type Any = any;
type Adder = { add(a: number, b: number): number };

declare const worker: Worker;
const link = connect<Adder>(worker);

export const anyLink: Link<Any> = link;
export const typedLink: Link<Adder> = connect<Any>(worker);
export const anyPool: Pool<Any> = createPool<Adder>(() => worker);
export const anyMethods: Remote<Any> = link.call;
export const mock: Remote<Adder> = { add: async (a, b) => a + b };
export const closed = (<L extends Link<Any>>(each: L) => each.closed)(link);
export type ResultOf<Api, Name extends keyof Remote<Api>> = ReturnType<Remote<Api>[Name]>;
export type ArgumentsOf<Api, Name extends keyof Remote<Api>> = Parameters<Remote<Api>[Name]>;
export const nameOf = <Api>(name: keyof Remote<Api>): keyof Api => name;

/*
 * The runtime of the files that the compiler writes. Those outlive releases, so what they call of it is frozen once
 * released. The functions that every compiled function calls are exported by themselves: a minifier can shorten such
 * names.
 */

import { machine } from "../machine.ts";
import { pauseLoop, withSpecies } from "./arrays.ts";
import { delegateAsync, final, followChain, item, steps } from "./async-generators.ts";
import { bodyOf, keepBody, run, start, startedChain } from "./bodies.ts";
import { binder, swapBind } from "./bound.ts";
import { interrupts, spends } from "./callbacks.ts";
import { spread } from "./collections.ts";
import * as frames from "./frames.ts";
import { delegate, leave, mark, pause, rejoin, swapResumer } from "./generators.ts";
import * as identity from "./identity.ts";
import { abandon, iterate, iterateAsync, keysOf, recheck } from "./iteration.ts";
import { entered, forward, swap } from "./natives.ts";
import { caught, failed, invoke, off, take } from "./state.ts";

function createRuntime(): object {
  const { construct, constructed, derived, saveList } = frames;
  const { own, key, lastKey, enroll, enrolledCallee, home, keepCallee, nameDefault, missing, parts, same } = identity;
  const { sort, forEach, map, filter, some, every, find, findIndex, reduce } = Array.prototype;
  // biome-ignore format: a line for each file
  return {
    Array, iterator: Symbol.iterator, sort, forEach, map, filter, some, every, find, findIndex, reduce,
    pauseLoop, withSpecies,
    delegateAsync, final, followChain, item, steps,
    bodyOf, keepBody, run, start, startedChain,
    binder, swapBind,
    interrupts, spends,
    spread,
    construct, constructed, derived, saveList,
    delegate, leave, mark, pause, rejoin, swapResumer,
    own, key, lastKey, enroll, enrolledCallee, home, keepCallee, nameDefault, missing, parts, same,
    abandon, iterate, iterateAsync, keysOf, recheck, oneKey: Object.setPrototypeOf({ key: 0 }, null),
    entered, forward, swap,
    caught, failed, off, take,
  };
}

/** Version 2 of the functions that compiled code calls. Not for use by hand. */
export const __runtime2: object = /* @__PURE__ */ createRuntime();

/** The state that compiled code shares with the scheduler. Not for use by hand. */
export const __machine2: object = machine;

/** Starts a compiled function. Not for use by hand. */
export const __join2: object = /* @__PURE__ */ (() => frames.join)();

/** Starts a compiled function, with a preemption point. Not for use by hand. */
export const __enter2: object = /* @__PURE__ */ (() => frames.enter)();

/** Suspends a compiled function. Not for use by hand. */
export const __save2: object = /* @__PURE__ */ (() => frames.save)();

/** Gives a compiled function its variables back. Not for use by hand. */
export const __resume2: object = /* @__PURE__ */ (() => frames.resume)();

/** Calls a method for compiled code. Not for use by hand. */
export const __invoke2: object = invoke;

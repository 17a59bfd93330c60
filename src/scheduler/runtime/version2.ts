/*
 * The runtime of the files that the compiler writes. Those outlive releases, so what they call of it is frozen once
 * released. The functions that every compiled function calls are exported by themselves: a minifier can shorten such names.
 */

import { fits, pauseLoop, withSpecies } from "./arrays.ts";
import { delegateAsync, final, item, steps } from "./async-generators.ts";
import { run, start } from "./bodies.ts";
import { binder, swapBind } from "./bound.ts";
import { interrupts, spends } from "./callbacks.ts";
import { spread } from "./collections.ts";
import * as frames from "./frames.ts";
import { delegate, leave, mark, pause, rejoin, swapResumer } from "./generators.ts";
import * as identity from "./identity.ts";
import { abandon, iterate, iterateAsync, keysOf, lacks, recheck } from "./iteration.ts";
import { entered, forward, swap } from "./natives.ts";
import { caught, failed, invoke, take } from "./state.ts";

function createRuntime(): object {
  const { construct, constructed, derived, saveWithArguments } = frames;
  const { own, key, lastKey, enroll, enrolledCallee, home, keepCallee, nameDefault, missing, parts, same } = identity;
  const { forEach, map, filter, some, every, find, findIndex, reduce } = Array.prototype;
  // biome-ignore format: a line for each file
  return {
    Array, forEach, map, filter, some, every, find, findIndex, reduce,
    fits, pauseLoop, withSpecies,
    delegateAsync, final, item, steps,
    run, start,
    binder, swapBind,
    interrupts, spends,
    spread,
    construct, constructed, derived, saveWithArguments,
    delegate, leave, mark, pause, rejoin, swapResumer,
    own, key, lastKey, enroll, enrolledCallee, home, keepCallee, nameDefault, missing, parts, same,
    abandon, iterate, iterateAsync, keysOf, lacks, recheck,
    entered, forward, swap,
    caught, failed, take,
  };
}

/** Version 2 of the functions that compiled code calls. Not for use by hand. */
export const __runtime2: object = /* @__PURE__ */ createRuntime();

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

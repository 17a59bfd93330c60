// Version 1 of the runtime, for files that the first release compiled. What they call of it is frozen.
import { type Mode, machine } from "../machine.ts";
import * as identity from "./identity.ts";
import { Cursor, iterate, iterateAsync, recheck } from "./iteration.ts";
import { standInFor } from "./natives.ts";
import { caught, deliver, invoke, take } from "./state.ts";

function* keysOf(object: object): Generator<string> {
  for (const key in object) yield key;
}

function createRuntime(): object {
  return {
    ...identity,
    take,
    swap: standInFor,
    iterate: (iterable: Iterable<unknown>): unknown => iterate(iterable, iterable[Symbol.iterator]),
    iterateAsync,
    recheck,
    invoke,

    /** Called on entry with the budget spent. Gives the point to resume at, 0 to start, or -1 to suspend. */
    enter(): number {
      const { resuming } = machine;
      if (!resuming) return machine.tick() ? -1 : 0;
      machine.resuming = undefined;
      machine.budget = resuming.budget;
      if (resuming.point > 0) return resuming.point;
      take();
      return 0;
    },

    /**
     * Makes the frame of a function that resumes by a call of `fn`. The signal may have been set only to get an async
     * callee's promise, `result`, to `machine.onResult`. Then nothing is suspending, and the function is resumed at
     * once.
     */
    save(
      fn: () => unknown,
      receiver: unknown,
      args: unknown[],
      point: number,
      variables: unknown[],
      result: unknown,
    ): unknown {
      const { scopes } = machine;
      machine.scopes = [];
      if (point > 0) scopes.push(variables);
      const resume = (mode: Mode, value: unknown): unknown => {
        deliver(mode, value);
        machine.scopes = scopes;
        // An empty budget sends the function to `enter`, so its fast path needs no test for resuming.
        machine.resuming = { point, budget: machine.budget };
        machine.budget = 0;
        machine.callee = fn;
        return Reflect.apply(fn, receiver, args);
      };
      if (!machine.unwinds(result)) return resume("next", result);
      machine.unwound.push({ resume });
      return undefined;
    },

    /** Starts a `catch` or `finally` block. */
    caught: (error?: unknown): unknown => caught(machine, error),

    /** Runs a marked async function's body under the job. */
    spawn: (body: Generator): unknown => machine.driver?.spawn(body),

    /** For `for…in`. */
    keys: (object: object): Cursor => new Cursor(keysOf(object)),
  };
}

/** Version 1 of the functions that compiled code calls. Not for use by hand. */
export const __runtime1: object = /* @__PURE__ */ createRuntime();

/** Version 1 of the state that compiled code shares with the scheduler. Not for use by hand. */
export const __machine1: object = machine;

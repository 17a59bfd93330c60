import { StrettoError } from "../core/errors.ts";
import { badOption, check, ofType } from "../core/options.ts";
import { awaitWhileHolding } from "./coroutine.ts";
import type { Hold } from "./engine-state.ts";
import type { Engine, ScheduledJob } from "./job.ts";
import { isGenerator, isThenable, machine } from "./machine.ts";
import type { Resource } from "./types.ts";

/*
 * The stack resource policy, with a job's priority as its preemption level. While anything is held, only the latest
 * holder and jobs above every ceiling may run. None of those can want what another job holds, so no job ever waits for
 * a lock: there is no deadlock, and a job is delayed by at most one less urgent section.
 */

/**
 * Makes the `use` of a resource or, with no ceiling, `critical`. It acts as a compiled function, so the chain holds
 * through it. Each section starts with a preemption point: without one, sections that follow each other would never let
 * in the job that waits for them.
 */
export function createSection(engine: Engine, resourceCeiling?: number): Resource["use"] {
  const { holds } = engine;
  const ceiling = resourceCeiling ?? Infinity;

  /** Takes the resource, and returns the function that frees it. Code outside a job is atomic, and needs no hold. */
  const enter = (): (() => void) => {
    const strand = engine.running;
    if (strand && strand.job.priority > ceiling) {
      throw badOption(`"${strand.job.label}" has a priority above the resource's ceiling. Raise that.`);
    }
    if (resourceCeiling !== undefined && holds.some((hold) => hold.use === use && hold.strand !== strand)) {
      throw new StrettoError("DEADLOCK", "A preempted job holds this resource. Use it only inside jobs.");
    }
    const hold = { use, strand, ceiling: Math.max(ceiling, holds.at(-1)?.ceiling ?? ceiling) } as Hold<ScheduledJob>;
    if (strand) holds.push(hold);
    return () => {
      // Holds above this one belong to inner sections whose generators were never finished. Free those too.
      while (holds.includes(hold)) holds.pop();
      engine.reconsider();
    };
  };

  function* call(fn: () => unknown, chained: boolean): Generator {
    if (chained && machine.budget <= 0 && machine.tick()) yield;
    const leave = enter();
    try {
      if (chained) machine.callee = fn;
      let result = fn();
      if (machine.signal && machine.unwinds(result)) result = yield;
      if (!isThenable(result)) return result;
      Promise.resolve(result).catch(() => {});
      throw awaitWhileHolding();
    } finally {
      leave();
    }
  }

  function* delegate(body: Generator): Generator {
    if (engine.running && machine.budget <= 0) yield;
    const leave = enter();
    try {
      return yield* body;
    } finally {
      leave();
    }
  }

  const use = <Result>(fn: () => Result): Result => {
    const chained = machine.callee === use;
    if (chained) machine.callee = null;
    check("The section", fn, ofType("function"));
    // If the caller is a job of another scheduler, that scheduler does not see these holds, and would let other jobs
    // in. So the section may suspend only in a job of this one.
    const result = machine.run(call(fn, chained && !!engine.running));
    return (!machine.signal && isGenerator(result) ? delegate(result) : result) as Result;
  };
  return use;
}

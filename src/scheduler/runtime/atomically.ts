import { type Driver, type Mode, machine } from "../machine.ts";
import { UNLIMITED } from "./state.ts";

/** Never preempts, and awaits as the language does. */
const noScheduler: Driver = {
  tick() {
    machine.budget = UNLIMITED;
    return false;
  },

  async spawn(body) {
    let mode: Mode = "next";
    let value: unknown;
    for (;;) {
      const step: IteratorResult<unknown> = atomically(() => body[mode](value));
      if (step.done) return step.value;
      try {
        value = await step.value;
        mode = "next";
      } catch (error) {
        value = error;
        mode = "throw";
      }
    }
  },
};

/** Runs code that began on the chain, for a caller that cannot suspend. Its preemption points never fire meanwhile. */
export function atomically<Result>(run: () => Result): Result {
  const { driver, budget } = machine;
  machine.driver = noScheduler;
  try {
    return run();
  } finally {
    machine.driver = driver;
    machine.budget = budget;
  }
}

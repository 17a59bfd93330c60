import type { Classes } from "../codec/index.ts";
import { between, ofType, oneOf, type Rule } from "../core/options.ts";
import type { JobRunner } from "../core/runner.ts";
import type { callStacks } from "./call-stacks.ts";
import { hooksOf } from "./scheduling.ts";

/** The options of `connect` and `expose`. */
export interface LinkOptions {
  /** The functions that the other end may call. */
  readonly expose?: object | undefined;
  /** `"auto"` (the default) shares memory where both ends can. `"shared"` fails where they cannot. */
  readonly transport?: "auto" | "shared" | "message" | undefined;
  /** `"auto"` (the default) spins briefly while that pays. `"park"` never spins. `"spin"` does, for up to 50 ms. */
  readonly wait?: "auto" | "park" | "spin" | undefined;
  /** The classes whose instances keep their prototype. Both ends must list them under the same names. */
  readonly classes?: Classes | undefined;
  /** Runs each incoming call as a job of this scheduler, so that an urgent one preempts a compiled handler. */
  readonly scheduler?: JobRunner | undefined;
  /**
   * How long the other end may take to start, in ms. The default is 30,000. For `expose` it counts from the first call.
   */
  readonly startTimeout?: number | undefined;
  /** How long a blocking call with no time-out of its own may wait, in ms. The default is 30,000. */
  readonly syncTimeout?: number | undefined;
  /** The most that one message may copy: 256 MiB by default, under 1 GiB. The lower of the two ends' limits holds. */
  readonly maxMessageBytes?: number | undefined;
  /** Give it `callStacks`, and a remote error or a time-out also carries the stack of the call that was made. */
  readonly development?: typeof callStacks | false | undefined;
}

export const DEFAULT_MAX_MESSAGE_BYTES: number = 2 ** 28;
export const DEFAULT_START_TIMEOUT = 30_000;

/** The rules that link options follow. */
export function linkRules(): Record<keyof LinkOptions, Rule> {
  return {
    expose: ofType("object"),
    transport: oneOf("auto", "shared", "message"),
    wait: oneOf("auto", "park", "spin"),
    classes: ofType("object"),
    scheduler: ["a scheduler from createScheduler()", (value) => !!hooksOf(value)],
    startTimeout: between(0),
    syncTimeout: between(0),
    maxMessageBytes: between(64, 2 ** 30 - 1),
    development: ["callStacks", (value) => !value || typeof value === "function"],
  };
}

import { requireSharedMemory } from "../core/capabilities.ts";
import { badOption, between, check, checkOptions, ofType, oneOf, type Rule } from "../core/options.ts";
import { DEFAULT_START_TIMEOUT, type LinkOptions, linkRules } from "../link/options.ts";
import type { Endpoint } from "../transport/endpoint.ts";
import { usableCores } from "./cores.ts";
import type { PoolOptions } from "./types.ts";

const MAX_SIZE = 1024;
/** With the calls that are sent ahead and those that were taken back, this keeps a worker's ids below `CLAIMS`. */
const MAX_CALLS_PER_WORKER = 1024;

/** A pool's options, with their defaults. */
export interface Settings extends Pick<PoolOptions<never>, "setup" | "teardown" | "onWorkerError" | "strategy"> {
  spawn(): unknown;
  readonly linkOptions: LinkOptions;
  readonly cores: number;
  readonly size: number;
  readonly minSize: number;
  readonly idleTimeout: number;
  readonly maxQueue: number;
  readonly killAfter: number;
  readonly callsPerWorker: number;
  readonly retireAfter: number;
  /** The limit on `setup` and on `teardown` (ms). */
  readonly hookTimeout: number;
}

export function wholeNumber(min: number, max: number): Rule {
  const [, isBetween] = between(min, max);
  return [`a whole number from ${min} to ${max}`, (value) => isBetween(value) && Math.floor(value as number) === value];
}

/** Checks the arguments of `createPool`, and fills in the defaults. */
export function settingsOf(spawn: () => Endpoint, options: PoolOptions<never>): Settings {
  check("The function that makes a worker", spawn, ofType("function"));
  checkOptions(options, {
    size: wholeNumber(1, MAX_SIZE),
    minSize: wholeNumber(0, MAX_SIZE),
    idleTimeout: between(0),
    strategy: oneOf("least-busy", "round-robin", "random"),
    maxQueue: wholeNumber(0, Infinity),
    callsPerWorker: wholeNumber(1, MAX_CALLS_PER_WORKER),
    retireAfter: wholeNumber(1, Infinity),
    setup: ofType("function"),
    teardown: ofType("function"),
    onWorkerError: ofType("function"),
    killAfter: between(0),
    ...linkRules(),
  });
  const {
    size: given,
    minSize,
    idleTimeout = 30_000,
    strategy,
    maxQueue = Infinity,
    callsPerWorker = 1,
    retireAfter = Infinity,
    setup,
    teardown,
    onWorkerError,
    killAfter = Infinity,
    ...linkOptions
  } = options;
  const cores = usableCores();
  const size = given ?? Math.max(cores, minSize ?? 1);
  if (minSize !== undefined && minSize > size) throw badOption(`minSize must be at most size, which is ${size}.`);
  if (options.transport === "shared") requireSharedMemory();
  return {
    spawn,
    linkOptions,
    setup,
    teardown,
    onWorkerError,
    cores,
    size,
    minSize: minSize ?? size,
    idleTimeout,
    strategy,
    maxQueue,
    killAfter,
    callsPerWorker,
    retireAfter,
    hookTimeout: linkOptions.startTimeout ?? DEFAULT_START_TIMEOUT,
  };
}

import { requireSharedMemory } from "../core/capabilities.ts";
import { StrettoError } from "../core/errors.ts";
import { runningJob } from "../core/job.ts";
import { checkJobOptions, JOB_RULES, resolveJob } from "../core/job-options.ts";
import { badOption, between, check, checkOptions, ofType, oneOf, type Rule } from "../core/options.ts";
import { seal } from "../link/link.ts";
import { linkRules } from "../link/options.ts";
import { createStubs } from "../link/stubs.ts";
import type { UnknownApi } from "../link/types.ts";
import type { Endpoint } from "../transport/endpoint.ts";
import { Board, type Placement, type Settings } from "./board.ts";
import { usableCores } from "./cores.ts";
import { mapItems } from "./map.ts";
import type { Pool, PoolCallOptions, PoolMembers, PoolOptions } from "./types.ts";

const MAX_SIZE = 1024;

function wholeNumber(min: number, max: number): Rule {
  const [, isBetween] = between(min, max);
  return [`a whole number from ${min} to ${max}`, (value) => isBetween(value) && Math.floor(value as number) === value];
}

function settingsOf<Api>(spawn: () => Endpoint, options: PoolOptions<Api>): Settings {
  check("The function that makes a worker", spawn, ofType("function"));
  checkOptions(options, {
    size: wholeNumber(1, MAX_SIZE),
    minSize: wholeNumber(0, MAX_SIZE),
    idleTimeout: between(0),
    strategy: oneOf("least-busy", "round-robin", "random"),
    maxQueue: wholeNumber(0, Infinity),
    setup: ofType("function"),
    killAfter: between(0),
    ...linkRules(),
  });
  const {
    size: given,
    minSize,
    idleTimeout = 30_000,
    strategy,
    maxQueue = Infinity,
    setup,
    killAfter = Infinity,
    ...linkOptions
  } = options;
  const cores = usableCores();
  const size = given ?? Math.max(cores, minSize ?? 1);
  if (minSize !== undefined && minSize > size) throw badOption(`minSize must be at most size, which is ${size}.`);
  if (options.transport === "shared") requireSharedMemory();
  const prepare = (setup ?? (() => {})) as Settings["setup"];
  return {
    spawn,
    linkOptions,
    setup: prepare,
    cores,
    size,
    minSize: minSize ?? size,
    idleTimeout,
    strategy,
    maxQueue,
    killAfter,
  };
}

/**
 * Makes a pool of workers that each call `expose`. It returns at once, and calls wait for a worker.
 *
 * @example
 * import { createPool } from "stretto";
 * const pool = createPool<Calculator>(() => new Worker(new URL("./worker.js", import.meta.url), { type: "module" }));
 * await pool.with({ deadline: 16 }).add(1, 2);
 */
export function createPool<Api = UnknownApi>(spawn: () => Endpoint, options: PoolOptions<Api> = {}): Pool<Api> {
  const board = new Board(settingsOf(spawn, options));
  const { crew } = board;
  const key: Rule = ["a string or a number", (value) => typeof value === "string" || typeof value === "number"];
  const callRules = { ...JOB_RULES, key };
  const mapRules = {
    ...callRules,
    ordered: ofType("boolean"),
    concurrency: wholeNumber(1, Infinity),
    onProgress: ofType("function"),
  };
  let closed: Promise<void> | undefined;

  const caller = {
    call: (name: string, args: unknown[], jobOptions: PoolCallOptions | undefined, placement: Placement) =>
      new Promise((resolve, reject) => {
        board.submit(name, args, resolveJob(jobOptions, runningJob()), placement, resolve, reject);
      }),
  };
  if (options.development) options.development(caller);
  const submit = caller.call;

  async function broadcast(name: string, args: unknown[]): Promise<unknown[]> {
    const started = crew.seats.filter(({ member }) => member);
    const seats = started.length > 0 ? started : [crew.seats.find(({ canStart }) => canStart) ?? crew.seats[0]];
    return Promise.all(seats.map((seat) => submit(name, args, undefined, seat)));
  }

  const pool: PoolMembers<Api> = {
    call: createStubs((name, args) => submit(name, args, undefined, undefined), true),
    with(callOptions) {
      checkJobOptions(callOptions, callRules);
      // A key alone gives a call no terms to carry.
      const terms = Object.keys(callOptions).some((name) => name !== "key") ? callOptions : undefined;
      return createStubs((name, args) => submit(name, args, terms, callOptions.key));
    },
    broadcast: createStubs(broadcast, true),
    map(name, items, mapOptions = {}) {
      check("The method's name", name, ofType("string"));
      check("items", items, [
        "an iterable",
        (value) => Symbol.iterator in Object(value) || Symbol.asyncIterator in Object(value),
      ]);
      checkJobOptions(mapOptions, mapRules);
      return mapItems(board, name, items, mapOptions, runningJob()) as never;
    },
    capacity: () => (board.refusal ? Promise.reject(board.refusal) : board.capacity.wait()),
    ready: crew.ready,
    stats: () => board.accounts.read(crew.seats, board.queued()),
    async close(closeOptions = {}) {
      checkOptions(closeOptions, { force: ofType("boolean") });
      const reason = closed
        ? (board.refusal as StrettoError)
        : new StrettoError("CLOSED", "The pool was closed. Await calls before closing it, or make a new pool.");
      board.refusal = reason;
      board.capacity.fail(reason);
      closed ??= board.drain().then(() => crew.dismiss(reason, false));
      if (closeOptions.force) {
        crew.dismiss(reason, true);
        board.rejectWaiting(reason);
      }
      await closed;
    },
  };
  return seal(pool) as Pool<Api>;
}

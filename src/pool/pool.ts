import { StrettoError } from "../core/errors.ts";
import { runningJob } from "../core/job.ts";
import { checkJobOptions, JOB_RULES, resolveJob } from "../core/job-options.ts";
import { between, check, checkOptions, ofType, type Rule } from "../core/options.ts";
import { after } from "../core/timers.ts";
import { seal } from "../link/link.ts";
import { createStubs } from "../link/stubs.ts";
import type { UnknownApi } from "../link/types.ts";
import type { Endpoint } from "../transport/endpoint.ts";
import { mapItems } from "./map.ts";
import { settingsOf, wholeNumber } from "./settings.ts";
import { type Placement, TaskTracker } from "./task-tracker.ts";
import type { Pool, PoolCallOptions, PoolMembers, PoolOptions } from "./types.ts";

/**
 * Makes a pool of workers that each call `expose`. It returns at once, and calls wait for a worker.
 *
 * @example
 * import { createPool } from "stretto";
 * const pool = createPool<Calculator>(() => new Worker(new URL("./worker.js", import.meta.url), { type: "module" }));
 * await pool.with({ deadline: 16 }).add(1, 2);
 */
export function createPool<Api = UnknownApi>(spawn: () => Endpoint, options: PoolOptions<Api> = {}): Pool<Api> {
  const tasks = new TaskTracker(settingsOf(spawn, options as PoolOptions<never>));
  const { workers } = tasks;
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
        tasks.submit(name, args, resolveJob(jobOptions, runningJob()), placement, resolve, reject);
      }),
  };
  if (options.development) options.development(caller);
  const submit = caller.call;

  async function broadcast(name: string, args: unknown[]): Promise<unknown[]> {
    const { slots } = workers;
    const started = slots.filter(({ worker, error }, index) => !error && (worker || index < tasks.settings.minSize));
    const chosen = started.length > 0 ? started : [slots.find(({ canStart }) => canStart) ?? slots[0]];
    return Promise.all(chosen.map((slot) => submit(name, args, undefined, slot)));
  }

  function force(reason: StrettoError): void {
    workers.endAll(reason, true);
    tasks.rejectWaiting(reason);
  }

  const pool: PoolMembers<Api> = {
    call: createStubs((name, args) => submit(name, args, undefined, undefined), true),
    with(callOptions) {
      checkJobOptions(callOptions, callRules);
      // With only a `key`, the call has no job options, and so is sent as a plain call.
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
      return mapItems(tasks, name, items, mapOptions, runningJob()) as never;
    },
    capacity: () => (tasks.refusal ? Promise.reject(tasks.refusal) : tasks.capacity.wait()),
    ready: workers.ready,
    stats: () => {
      const all = [...workers.slots.flatMap(({ worker }) => worker ?? []), ...workers.retiring];
      return tasks.statistics.read(all, tasks.countQueued());
    },
    async close(closeOptions: { force?: boolean | undefined; timeout?: number | undefined } = {}) {
      checkOptions(closeOptions, { force: ofType("boolean"), timeout: between(0) });
      const reason = closed
        ? (tasks.refusal as StrettoError)
        : new StrettoError("CLOSED", "The pool was closed. Await calls before closing it, or make a new pool.");
      closed ??= tasks.drain(reason).then(() => workers.endAll(reason, false, closeOptions.timeout));
      if (closeOptions.force) force(reason);
      const cancelTimer = after(closeOptions.timeout ?? Infinity, () => force(reason));
      await closed;
      cancelTimer();
    },
  };
  return seal(pool) as Pool<Api>;
}

import { StrettoError } from "../core/errors.ts";
import { runningJob } from "../core/job.ts";
import type { JobOptions } from "../core/job-options.ts";

/** What makes the calls of a link or a pool. */
export interface Caller {
  /** Returns a promise, or blocks for the result. */
  call(name: never, args: unknown[], options: JobOptions | undefined, ...more: never[]): unknown;
}

/** The errors that have been given the stack of a call. A failed start rejects many calls with the same one. */
const traced: WeakSet<object> = /* @__PURE__ */ new WeakSet();

function addCallStack(error: unknown, site: Error): void {
  // When a link or a pool ends, all its calls share one error, so no single call's stack belongs on it.
  const isAboutLink = error instanceof StrettoError && (error.code === "CLOSED" || error.code === "WORKER_FAILED");
  if (!(error instanceof Error) || isAboutLink || traced.has(error)) return;
  traced.add(error);
  // V8 starts a stack with a line for the name, and other engines do not.
  Reflect.set(error, "stack", `${error.stack}\nCalled from:\n${site.stack?.replace(/^Error\n/, "")}`);
}

/**
 * The value of the option `development`. It adds the stack of each call to the stack of its remote error or time-out,
 * which makes calls several times slower.
 *
 * @example
 * import { callStacks, expose } from "stretto";
 * expose({}, { development: process.env.NODE_ENV !== "production" && callStacks });
 */
export function callStacks(caller: Caller): void {
  const call = caller.call.bind(caller);
  caller.call = (name, args, options, ...more) => {
    const site = new Error();
    const signal = options?.signal ?? (runningJob()?.hasTerms ? runningJob()?.signal : undefined);
    const rethrow = (error: unknown): never => {
      // An abort's reason is the app's own object, and must not be changed.
      if (error !== signal?.reason) addCallStack(error, site);
      throw error;
    };
    try {
      const result = call(name, args, options, ...more);
      return result instanceof Promise ? result.catch(rethrow) : result;
    } catch (error) {
      return rethrow(error);
    }
  };
}

import { FOR_SERVERS } from "../core/build.ts";
import { rootContext, runInCopy } from "../core/context.ts";
import { enterJob } from "../core/job.ts";
import { now } from "../core/platform.ts";
import { HOOKS, type JobRunner, type RunnerHooks } from "../core/runner.ts";
import type { IncomingJob } from "./incoming-job.ts";
import type { Callable } from "./remote-state.ts";
import { isGenerator } from "./stream-source.ts";

/** A scheduler's hooks, or undefined for anything that is no scheduler. */
export function hooksOf(runner: unknown): RunnerHooks | undefined {
  return (runner as { [HOOKS]?: RunnerHooks } | null | undefined)?.[HOOKS];
}

/** Runs a handler as a job of a scheduler, on the terms of its call. `begin` may throw to keep it from starting. */
export function schedule(
  runner: JobRunner,
  job: IncomingJob,
  name: string,
  begin: () => void,
  handler: Callable,
  receiver: unknown,
  args: unknown[],
): Promise<unknown> {
  const { machine, runHandler = runner.run } = hooksOf(runner) as RunnerHooks;
  let returned: unknown;
  // If a compiled handler suspends, `forward` has no work left to resume. So it saves no frame of its own, and only
  // returns, which leaves the suspension to the scheduler.
  const forward = (): unknown => {
    begin();
    // The handler runs in the call's job, and not in the scheduler's. Only the call's job looks for a cancel when
    // `aborted` is read, which a handler that never yields the thread needs.
    const scheduled = enterJob(job) as { link?: unknown };
    // After a preemption, the handler goes on in the scheduler's job, where `currentLink` must work too.
    scheduled.link = job.link;
    machine.callee = handler;
    returned = FOR_SERVERS
      ? runInCopy(rootContext, Reflect.apply, undefined, handler, receiver, args)
      : handler.apply(receiver, args);
    // A compiled function clears `callee` as it starts, and the scheduler takes a job for uncompiled if its function,
    // here `forward`, is still in `callee`. So put `forward` back for an uncompiled handler. But not if it returned a
    // generator: the scheduler would run that as the job, and it has to reach the caller as a stream.
    if (machine.callee === handler && !isGenerator(returned)) machine.callee = forward;
    return returned;
  };
  const { deadlineAt, priority } = job;
  // Only the end of its link can abort a notification, and it has to run even then. So it gets no signal.
  const signal = job.id === 0 ? undefined : job.signal;
  const timeout = Math.max(job.expiresAt - now(), 0);
  return runHandler(forward, [], { deadlineAt, priority, signal, timeout, name: job.name ?? name }).catch(
    async (error) => {
      // An aborted job rejects at once, but a call is answered only when its handler has stopped: a pool relies on
      // that.
      if (returned instanceof Promise) await returned.catch(() => {});
      throw error;
    },
  );
}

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
  // It needs no frame of its own: whatever the handler signals as it returns is for the scheduler.
  const forward = (): unknown => {
    begin();
    // This job, unlike the scheduler's, can see an abort from inside a handler that is never preempted.
    const scheduled = enterJob(job) as { link?: unknown };
    // After a preemption, the handler goes on in the scheduler's job.
    scheduled.link = job.link;
    machine.callee = handler;
    returned = FOR_SERVERS
      ? runInCopy(rootContext, Reflect.apply, undefined, handler, receiver, args)
      : handler.apply(receiver, args);
    // So the scheduler knows an uncompiled handler for one. But it would then run a generator, which is to be streamed.
    if (machine.callee === handler && !isGenerator(returned)) machine.callee = forward;
    return returned;
  };
  const { deadlineAt, priority } = job;
  // A notification runs even if its link closes meanwhile, which is all that can abort it.
  const signal = job.id === 0 ? undefined : job.signal;
  const timeout = Math.max(job.expiresAt - now(), 0);
  return runHandler(forward, [], { deadlineAt, priority, signal, timeout, name: job.name ?? name }).catch(
    async (error) => {
      // An aborted job rejects at once, but a call is answered only when its handler has stopped: a pool relies on that.
      if (returned instanceof Promise) await returned.catch(() => {});
      throw error;
    },
  );
}

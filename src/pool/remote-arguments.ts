import { DISPOSE } from "../core/platform.ts";
import { originOf, remoteState } from "../link/remote-state.ts";
import type { Task } from "./pool-worker.ts";
import type { WorkerSlot } from "./worker-slot.ts";

/**
 * Keeps the remote objects in a call's arguments from being disposed, and its stubs from being released, until the call
 * has settled. The first stub of one of the pool's workers binds the call to that worker.
 */
export function holdRemoteArguments(task: Task, remotes: object[], slots: readonly WorkerSlot[]): void {
  // `getHandle` throws for a released stub. All are checked first, so that a throw leaves nothing held.
  const handles = remotes.map((value) => originOf(value)?.getHandle());
  const holds = remotes.map((value, index) => {
    const slot = slots.find(({ worker }) => worker && worker.session.status.link === originOf(value)?.link);
    const borrowed = slot?.worker?.session.handles.borrowed.get(handles[index] as number);
    if (!borrowed) return remoteState().retain?.(value, undefined);
    task.slot ??= slot;
    borrowed.deliveries++;
    return (value as Record<symbol, () => void>)[DISPOSE];
  });
  task.letGo = () => {
    for (const letGo of holds) letGo?.(false);
  };
}

import type { Task } from "./pool-worker.ts";

export type Key = string | number;

/** The index of a key's slot, among `count`. */
export function slotIndexOf(key: Key, count: number): number {
  if (Number.isInteger(key)) return Math.abs(key as number) % count;
  const text = String(key);
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return ((hash ^ (hash >>> 15)) >>> 0) % count;
}

/** Lets the tasks with one key go one at a time, in order. */
export class KeyOrder {
  /** The latest task of each key that has any. */
  readonly #last = new Map<Key | undefined, Task>();

  isInUse(key: Key | undefined): boolean {
    return this.#last.has(key);
  }

  /** Puts a task behind the last one with its key. Returns whether it may go now. */
  enter(task: Task): boolean {
    const last = this.#last.get(task.key);
    this.#last.set(task.key, task);
    if (last) last.follower = task;
    task.hasKey = !last;
    return !last;
  }

  /** Call when the task whose turn it was has stopped for good. Returns the next with its key, which may go now. */
  passOn(task: Task): Task | undefined {
    let next = task.follower;
    while (next?.settled) next = next.follower;
    task.hasKey = false;
    task.follower = undefined;
    if (next) next.hasKey = true;
    else this.#last.delete(task.key);
    return next;
  }
}

import { type Heap, precedes, push, remove } from "../core/heap.ts";
import type { TaskOf } from "./task.ts";

/** Tasks by deadline, then priority, then arrival. Plain ones, which arrive in order, cost O(1) in a list. */
export class TaskQueue<Task extends TaskOf<unknown, unknown>> {
  readonly #heap: Heap<Task> = [];
  #list: Array<Task | undefined> = [];
  #head = 0;
  #lastListed = -1;

  add(task: Task): void {
    if (task.terms || task.order <= this.#lastListed) push(this.#heap, task);
    else {
      this.#lastListed = task.order;
      this.#list.push(task);
    }
  }

  /** The most urgent task. */
  peek(): Task | undefined {
    while (this.#head < this.#list.length && this.#list[this.#head]?.settled) this.#dropListed();
    const listed = this.#head < this.#list.length ? this.#list[this.#head] : undefined;
    const top = this.#heap.length > 0 ? this.#heap[0] : undefined;
    return listed && !(top && precedes(top, listed)) ? listed : top;
  }

  /** Takes out the task that `peek` gave, or any that has settled. */
  remove(task: Task): void {
    if (task.index >= 0) remove(this.#heap, task);
    else if (this.#head < this.#list.length && this.#list[this.#head] === task) this.#dropListed();
  }

  #dropListed(): void {
    this.#list[this.#head++] = undefined;
    if (this.#head < 1024 || this.#head * 2 < this.#list.length) return;
    this.#list = this.#list.slice(this.#head);
    this.#head = 0;
  }
}

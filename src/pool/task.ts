import type { Context } from "../core/context.ts";
import type { HeapItem } from "../core/heap.ts";
import type { JobTerms } from "../core/job-options.ts";

/** A call to a pool, from its submission until it has settled and stopped running. */
export class TaskOf<Slot, Attempt> implements HeapItem {
  readonly first: number;
  readonly second: number;
  readonly order: number;
  index = -1;
  readonly name: string;
  readonly terms: JobTerms | undefined;
  readonly submittedAt: number;
  args: unknown[];
  /** Whether `args` are the caller's own objects, and no copy. They must then be sent before the call returns. */
  borrowed = false;
  /** Whether it can be sent again after it has been taken back. */
  reusable = true;
  /** The caller's context, if the arguments wait with a callback in them. */
  context: Context | undefined = undefined;
  /** The only slot that may run it. */
  slot: Slot | undefined = undefined;
  key: string | number | undefined = undefined;
  /** Whether it is this call's turn among the calls with its key. */
  hasKey = false;
  /** The next call with its key. */
  follower: TaskOf<Slot, Attempt> | undefined = undefined;
  /** Set while a worker has it. */
  attempt: Attempt | undefined = undefined;
  settled = false;
  /** Stops its timer and its watch on a signal. */
  stop: (() => void) | undefined = undefined;
  /** Ends its hold on the remote objects and stubs in its arguments. */
  letGo: (() => void) | undefined = undefined;
  readonly resolve: (value: unknown) => void;
  readonly reject: (error: unknown) => void;

  constructor(
    name: string,
    args: unknown[],
    terms: JobTerms | undefined,
    order: number,
    submittedAt: number,
    resolve: (value: unknown) => void,
    reject: (error: unknown) => void,
  ) {
    this.first = terms ? terms.deadlineAt : Infinity;
    this.second = terms ? 0 - terms.priority : 0;
    this.order = order;
    this.name = name;
    this.terms = terms;
    this.submittedAt = submittedAt;
    this.args = args;
    this.resolve = resolve;
    this.reject = reject;
  }
}

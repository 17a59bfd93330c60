import { type Heap, type HeapItem, push, remove } from "../core/heap.ts";
import type { Alarm, Host } from "./types.ts";

/** `first` is when it is due. */
interface Entry extends HeapItem {
  fire(): void;
}

/** Alarms in order of time. The scheduler fires them between slices; one native timer stands in while it is idle. */
export interface Alarms {
  /** When the next alarm is due. */
  next(): number;
  /** `period` is 0 for a one-shot alarm. */
  add(at: number, period: number, callback: (plannedAt: number) => unknown): Alarm;
  /** Fires the next alarm. There must be one. */
  fire(): void;
  /**
   * Makes sure of a native timer no later than the next alarm, and of none if there is no alarm. An early one is
   * harmless.
   */
  arm(): void;
  clear(): void;
}

/** Calls the user's code where nobody can catch. What it throws is reported as uncaught, and the scheduler goes on. */
export function callBack<Value>(host: Host, callback: (value: Value) => unknown, value: Value): void {
  try {
    callback(value);
  } catch (error) {
    host.timer(() => {
      throw error;
    }, 0);
  }
}

/** Makes an empty list of alarms. Its native timer calls `wake`. */
export function createAlarms(host: Host, wake: () => void): Alarms {
  const heap: Heap<Entry> = [];
  let order = 0;
  let armedFor = Infinity;
  let disarm: (() => void) | undefined;

  const next = (): number => (heap.length > 0 ? heap[0].first : Infinity);
  const ring = (): void => {
    armedFor = Infinity;
    wake();
  };
  const arm = (): void => {
    if (next() >= armedFor && next() < Infinity) return;
    disarm?.();
    armedFor = next();
    disarm = armedFor < Infinity ? host.timer(ring, Math.max(armedFor - host.now(), 0)) : undefined;
  };

  return {
    next,
    arm,
    add(at, period, callback) {
      let count = 0;
      const entry: Entry = {
        first: at,
        second: 0,
        order: order++,
        index: -1,
        fire() {
          const plannedAt = entry.first;
          remove(heap, entry);
          // Multiply, and do not add `period` each time, so that rounding errors do not accumulate.
          entry.first = at + ++count * period;
          if (period) push(heap, entry);
          callBack(host, callback, plannedAt);
        },
      };
      push(heap, entry);
      arm();
      return {
        cancel() {
          remove(heap, entry);
          arm();
        },
      };
    },
    fire: () => heap.at(0)?.fire(),
    clear() {
      while (heap.length > 0) remove(heap, heap[0]);
      arm();
    },
  };
}

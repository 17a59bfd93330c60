import { isSharedBuffer } from "../core/platform.ts";
import { Barrier } from "./barrier.ts";
import { Latest } from "./latest.ts";
import { Mutex } from "./mutex.ts";
import { Ring } from "./ring.ts";
import { Semaphore } from "./semaphore.ts";
import { BRAND, KIND, KINDS, type Structure } from "./structure.ts";

/** The kind of a structure, from any copy of the package. Undefined for any other value. */
function kindOf(value: unknown): string | undefined {
  const buffer = (value as Partial<Structure> | undefined)?.[BRAND];
  return isSharedBuffer(buffer) ? KINDS[new Int32Array(buffer)[KIND]] : undefined;
}

/**
 * Makes `instanceof` hold for the structures of another copy of the package too, such as its CommonJS form. It is not
 * in the classes themselves, as those are in the bundle of every app that has a link.
 */
export function recogniseCopies(): void {
  for (const [kind, type] of Object.entries({ Ring, Latest, Mutex, Semaphore, Barrier })) {
    Object.defineProperty(type, Symbol.hasInstance, {
      configurable: true,
      value(this: object, value: unknown): boolean {
        // A subclass inherits this method, and must stay exact.
        return Function.prototype[Symbol.hasInstance].call(this, value) || (this === type && kindOf(value) === kind);
      },
    });
  }
}

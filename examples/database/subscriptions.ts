import { onRelease } from "stretto";

/** A function in a tab. */
export type Listener<Value> = (value: Value) => unknown;

/** Listeners in tabs, each with the way to read its value. */
export class Subscriptions<Value> {
  readonly #updates = new Set<() => void>();

  get size(): number {
    return this.#updates.size;
  }

  /** Sends a value now and at each `publish`, until the tab releases `listener` or closes. Then calls `onEnd`. */
  add(listener: Listener<Value>, read: () => Value, onEnd?: () => void): void {
    const send = async (): Promise<unknown> => listener(read());
    // A tab may close with a value on its way. That rejects this call, and must not trouble the other tabs.
    const update = (): void => void send().catch((error: unknown) => console.warn("A tab missed an update.", error));
    this.#updates.add(update);
    onRelease(listener, () => {
      this.#updates.delete(update);
      onEnd?.();
    });
    update();
  }

  publish(): void {
    for (const update of this.#updates) update();
  }
}

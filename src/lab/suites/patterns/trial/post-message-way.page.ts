import type { Worker as NodeWorker } from "node:worker_threads";
import type { Open } from "./protocol.ts";

/** postMessage as it is written by hand: each call has an id, and its promise waits in a map. */
export const open: Open = (worker) => {
  const waiting = new Map<number, (result: never) => void>();
  let lastId = 0;
  const settle = ({ id, result }: { id: number; result: never }): void => {
    waiting.get(id)?.(result);
    waiting.delete(id);
  };
  if ("on" in worker) (worker as unknown as NodeWorker).on("message", settle);
  else worker.onmessage = ({ data }) => settle(data);

  const caller =
    (method: string) =>
    (...args: unknown[]): Promise<never> =>
      new Promise((resolve) => {
        const id = ++lastId;
        waiting.set(id, resolve);
        worker.postMessage({ id, method, args });
      });
  return { calls: { add: caller("add"), echo: caller("echo"), work: caller("work"), workTimes: caller("workTimes") } };
};

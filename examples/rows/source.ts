// The two ways to get the rows from a worker.
import { connect, type Link } from "stretto";
import type { Mode } from "../common/panel.ts";
import type { Order } from "./orders.ts";
import type { Api } from "./worker.ts";

export interface Source {
  link: Link<Api>;
  orders: Record<Mode, (count: number) => Promise<Order[]>>;
}

/** Starts the worker. Closing the link ends it. */
export function startSource(): Source {
  const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  const link = connect<Api>(worker);
  const stretto = (count: number): Promise<Order[]> => link.call.orders(count);
  const plain = (count: number): Promise<Order[]> =>
    new Promise((resolve, reject) => {
      worker.onmessage = ({ data }) => resolve(data);
      worker.onerror = ({ message }) => reject(new Error(message));
      worker.postMessage(count);
    });
  return { link, orders: { plain, stretto } };
}

import { expose } from "stretto";
import { makeOrders } from "./orders.ts";

const api = { orders: makeOrders };
export type Api = typeof api;
expose(api);

// The plain way. The link's messages never reach this listener, nor these the link.
addEventListener("message", ({ data: count }) => postMessage(makeOrders(count)));

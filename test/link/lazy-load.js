// Loads the package while a request is being served, and prints the store that a handler sees in a later one.
import { AsyncLocalStorage } from "node:async_hooks";

const storage = new AsyncLocalStorage();
const { connect } = await storage.run("first", () => import("stretto"));

const { port1, port2 } = new MessageChannel();
const link = connect(port1);
connect(port2, { expose: { store: () => storage.getStore() ?? "none" } });
console.log(await storage.run("second", () => link.call.store()));
await link.close();

// The endpoints that comlink's own checks of its types leave out.
import { parentPort, Worker as Thread } from "node:worker_threads";
import { expose, windowEndpoint, wrap } from "stretto/comlink";
import nodeEndpoint from "stretto/comlink/dist/esm/node-adapter.mjs";

type Api = { add(a: number, b: number): number };

export const sum: Promise<number> = wrap<Api>(nodeEndpoint(new Thread("worker.js"))).add(1, 2);
wrap<Api>(new Worker("worker.js"));
wrap<Api>(new SharedWorker("worker.js").port);
wrap<Api>(new BroadcastChannel("name"));
expose({}, windowEndpoint(parent, self, "https://example.com"), ["https://example.com", /example/]);
if (parentPort) expose({}, nodeEndpoint(parentPort));

// @ts-expect-error A shared worker is no endpoint, though its port is.
wrap<Api>(new SharedWorker("worker.js"));

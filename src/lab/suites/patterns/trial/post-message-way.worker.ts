import { type Api, api } from "./api.ts";

const nodePort = globalThis.process?.getBuiltinModule("node:worker_threads").parentPort;
const port: { postMessage(message: unknown): void } = nodePort ?? self;

function answer({ id, method, args }: { id: number; method: keyof Api; args: unknown[] }): void {
  const handler = api[method] as (...args: unknown[]) => unknown;
  port.postMessage({ id, result: handler(...args) });
}

if (nodePort) nodePort.on("message", answer);
else self.onmessage = ({ data }) => answer(data);

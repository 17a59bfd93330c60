// Methods made of a library for remote calls: Stretto here, and its rivals in bench/methods.
import { connect, type Endpoint, expose, transfer } from "../../../index.ts";
import { type Method, sharedMemoryLack, type Wiring } from "./method.ts";

/** What the worker exposes: a function for each operation. */
export interface RpcApi {
  add(a: number, b: number): unknown;
  echo(value: unknown): unknown;
  transfer(buffer: ArrayBuffer): unknown;
}

/** How one library is set up. */
export interface RpcLibrary {
  /** Resolves once the worker answers. */
  connect(wiring: Wiring): Promise<{ remote: RpcApi; transport?: string }>;
  expose(api: RpcApi, wiring: Wiring): unknown;
  /** Marks a buffer to be transferred, if the library can. */
  transfer?(buffer: ArrayBuffer, list: ArrayBuffer[]): ArrayBuffer;
}

/** The method that makes its calls with `library`. */
export function rpcMethod(name: string, library: RpcLibrary): Method {
  function marked(buffer: ArrayBuffer): ArrayBuffer {
    if (!library.transfer) throw new Error(`${name} has no way to transfer.`);
    return library.transfer(buffer, [buffer]);
  }
  return {
    name,
    async open(wiring) {
      const { remote, transport } = await library.connect(wiring);
      const calls = {
        add: (pair: number[]) => remote.add(pair[0], pair[1]),
        echo: (value: unknown) => remote.echo(value),
        transfer: (buffer: ArrayBuffer) => remote.transfer(marked(buffer)),
      };
      return { call: calls[wiring.operation], transport };
    },
    serve(wiring, answer) {
      library.expose({ add: (a, b) => a + b, echo: answer, transfer: marked }, wiring);
    },
  };
}

function linkMethod(name: string, options?: { transport: "message" }): Method {
  return rpcMethod(name, {
    async connect({ port, signal }) {
      const link = connect<RpcApi>(port.endpoint as Endpoint, options);
      signal.addEventListener("abort", () => link.close());
      await link.ready;
      return { remote: link.call, transport: link.transport };
    },
    expose: (api) => expose(api, options),
    transfer,
  });
}

/** A link at its default options. Without shared memory it still works, but is then the same as the next method. */
export const strettoMethod: Method = { ...linkMethod("Stretto"), lack: sharedMemoryLack };

/** A link held to the message transport, as on a page without shared memory. */
export const strettoMessageMethod: Method = linkMethod("Stretto (message)", { transport: "message" });

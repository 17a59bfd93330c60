// The methods that wake the other thread by postMessage. A message has no envelope, so replies are matched by order.
import { byteCodec, capacityFor, inMemory, isBinary } from "./bytes.ts";
import { type Method, type Packing, sharedMemoryLack, type Wiring } from "./method.ts";

/** A method that posts what `packing` makes of a value. With `transfers`, that is a buffer, and is transferred. */
export function messageMethod(name: string, packing?: (wiring: Wiring) => Packing, transfers = false): Method {
  function senderOf({ port, operation }: Wiring): (message: unknown) => void {
    if (transfers || operation === "transfer") return (buffer) => port.post(buffer, [buffer as ArrayBuffer]);
    return (message) => port.post(message);
  }
  return {
    name,
    packing,
    async open(wiring) {
      const send = senderOf(wiring);
      const waiting: ((reply: unknown) => void)[] = [];
      wiring.port.listen((reply) => waiting.shift()?.(reply));
      // The first message is the other end's "ready".
      await new Promise((resolve) => waiting.push(resolve));
      return {
        call: (request) =>
          new Promise((resolve) => {
            send(request);
            waiting.push(resolve);
          }),
      };
    },
    serve(wiring, answer) {
      const send = senderOf(wiring);
      wiring.port.listen((request) => send(answer(request)));
      wiring.port.post("ready");
    },
  };
}

/** The structured clone of the bare value. */
export const postMessageMethod: Method = messageMethod("postMessage");

/** A JSON string. */
export const jsonMethod: Method = {
  ...messageMethod("json", () => ({ pack: JSON.stringify, unpack: JSON.parse })),
  lack: (spec) => (isBinary(spec) ? "JSON cannot hold binary data." : undefined),
};

function asBuffer({ spec }: Wiring): Packing {
  const { toBuffer, fromBuffer } = byteCodec(spec);
  return { pack: toBuffer, unpack: fromBuffer };
}

/** A transferred buffer. */
export const transferMethod: Method = {
  ...messageMethod("transfer", asBuffer, true),
  lack: (spec) => (spec ? undefined : "There is no payload to transfer."),
};

/** Shared memory, with a message for a signal. */
export const sharedSignalMethod: Method = {
  ...messageMethod("sharedSignal", (wiring) => inMemory(wiring, 0)),
  lack: sharedMemoryLack,
  sharedBytes: capacityFor,
};

// Both ends of the five ways. Those that use a port use the worker's own, since Firefox can hold back what is posted
// on a MessageChannel while the sender blocks. They listen before the link does, and keep their messages from it, so
// that they pay nothing for sharing that port.
import { type Method, sharedMemoryLack, type Wiring, waitAsyncLack } from "../../measure/methods/method.ts";
import type { Port } from "../../measure/threads.ts";
import { MAILBOX_BYTES, Mailbox } from "./mailbox.ts";
import { type Buffers, ELEMENTS, type Rect, WAYS } from "./protocol.ts";

/** Both directions by postMessage. */
const structured: Method = {
  name: WAYS[0],
  async open({ port }) {
    let deliver: (rect: unknown) => void;
    port.listen((rect) => deliver(rect));
    return {
      call: (element) =>
        new Promise((resolve) => {
          deliver = resolve;
          port.post(element);
        }),
    };
  },
  serve: ({ port }, read) => void port.listen((element) => port.post(read(element))),
};

/** A way whose reply comes through shared memory, while the worker blocks. */
function mailboxMethod(name: string): Method {
  const asksByPort = name.startsWith("port_");
  const mailboxOf = ({ memory }: Wiring): Mailbox => new Mailbox(memory as SharedArrayBuffer, name.endsWith("cbor"));
  return {
    name,
    lack: asksByPort ? sharedMemoryLack : waitAsyncLack,
    sharedBytes: () => MAILBOX_BYTES,
    async open(wiring) {
      const mailbox = mailboxOf(wiring);
      return {
        call(element: number) {
          if (asksByPort) wiring.port.post(element);
          else mailbox.ask(element);
          return mailbox.awaitReply();
        },
      };
    },
    serve(wiring, answer) {
      const mailbox = mailboxOf(wiring);
      const read = answer as (element: number) => Rect;
      if (asksByPort) wiring.port.listen((element: number) => mailbox.reply(read(element)));
      else void mailbox.serve(read, wiring.signal);
    },
  };
}

/** The ways, in the order of `WAYS`. The worker is the calling end, and the page answers. */
export const WAY_METHODS: readonly Method[] = [structured, ...WAYS.slice(1).map(mailboxMethod)];

/**
 * Starts listening to the other thread, and returns a function that gives one end of a way its wiring. A request is
 * the cheapest message there is: one number, for the way and the element. Only the first way posts replies.
 */
export function shareEndpoint(endpoint: Worker, signal: AbortSignal): (way: Method, buffers: Buffers) => Wiring {
  const listeners: ((message: unknown) => void)[] = [];
  endpoint.addEventListener("message", (event) => {
    const { data } = event;
    if (typeof data !== "number" && !(data instanceof DOMRect)) return;
    event.stopImmediatePropagation();
    if (typeof data === "number") listeners[Math.floor(data / ELEMENTS)](data % ELEMENTS);
    else listeners[0](data);
  });
  return (way, buffers) => {
    const index = WAY_METHODS.indexOf(way);
    const port: Port = {
      post: (message) => endpoint.postMessage(typeof message === "number" ? index * ELEMENTS + message : message),
      listen(listener) {
        listeners[index] = listener as (message: unknown) => void;
      },
      endpoint,
    };
    return { port, operation: "echo", memory: buffers[way.name], signal };
  };
}

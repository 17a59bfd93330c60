// Both ends of the five ways. Those that use a port use the worker's own, since Firefox can hold back what is posted
// on a MessageChannel while the sender blocks. They listen before the link does, and keep their messages from it, so
// that they pay nothing for sharing that port.
import { capabilities } from "../../../index.ts";
import type { Variant } from "../../measure/index.ts";
import { MAILBOX_BYTES, Mailbox } from "./mailbox.ts";
import { type Buffers, ELEMENTS, WAYS, type Way } from "./protocol.ts";

/** Why this engine has no shared memory, if it has none. */
export function sharedMemoryLack(): string | undefined {
  const found = capabilities();
  return found.sharedMemory ? undefined : `${found.reason} ${found.fix}`;
}

/** Why a way cannot run on this page, if it cannot. */
export function lackOf(way: Way): string | undefined {
  if (way === "port_port__structured") return undefined;
  const needsWaitAsync = way.startsWith("sab_") && !globalThis.Atomics?.waitAsync;
  return sharedMemoryLack() ?? (needsWaitAsync ? "This engine has no Atomics.waitAsync." : undefined);
}

function mailboxOf(way: Way, buffers: Buffers): Mailbox | undefined {
  const buffer = buffers[way];
  return buffer && new Mailbox(buffer, way.endsWith("cbor"));
}

/** In the page: serves every way that works here until the signal aborts. Returns their memory, for the worker. */
export function serveWays(worker: Worker, read: (element: number) => DOMRect, signal: AbortSignal): Buffers {
  const buffers: Buffers = {};
  const mailboxes = WAYS.map((way) => {
    if (way.includes("_sab__") && !lackOf(way)) buffers[way] = new SharedArrayBuffer(MAILBOX_BYTES);
    const mailbox = mailboxOf(way, buffers);
    if (way.startsWith("sab_")) void mailbox?.serve(read, signal);
    return mailbox;
  });
  // A request is the cheapest message there is: one number, for the way and the element.
  worker.addEventListener("message", (event) => {
    const request = event.data;
    if (typeof request !== "number") return;
    event.stopImmediatePropagation();
    const rect = read(request % ELEMENTS);
    const mailbox = mailboxes[Math.floor(request / ELEMENTS)];
    if (mailbox) mailbox.reply(rect);
    else worker.postMessage(rect);
  });
  return buffers;
}

/** In the worker: starts listening. Returns a function that makes the ways, each of which takes an element's index. */
export function openWays(): (buffers: Buffers) => Variant<number>[] {
  const page = self as unknown as Worker;
  let deliver: (rect: DOMRect) => void;
  page.addEventListener("message", (event) => {
    if (!(event.data instanceof DOMRect)) return;
    event.stopImmediatePropagation();
    deliver(event.data);
  });

  function runOf(way: Way, mailbox: Mailbox | undefined): (element: number) => unknown {
    const first = WAYS.indexOf(way) * ELEMENTS;
    if (!mailbox) {
      return (element) =>
        new Promise((resolve) => {
          deliver = resolve;
          page.postMessage(first + element);
        });
    }
    const byPort = way.startsWith("port_");
    return (element) => {
      if (byPort) page.postMessage(first + element);
      else mailbox.ask(element);
      return mailbox.awaitReply();
    };
  }

  return (buffers) =>
    WAYS.filter((way) => way === "port_port__structured" || buffers[way]).map((way) => ({
      name: way,
      run: runOf(way, mailboxOf(way, buffers)),
    }));
}

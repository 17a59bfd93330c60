import { unsupported } from "../core/errors.ts";
import { badOption, check, checkOptions, ofType } from "../core/options.ts";
import { inPage } from "../core/platform.ts";
import { perThread } from "../core/thread.ts";
import { type Greeting, MARK, WINDOW_MARK, type WindowMessage } from "../protocol.ts";
import type { AnyEndpoint, Endpoint } from "./endpoint.ts";

/** What `windowEndpoint` needs of a window. It has only members that can be used on a window of another origin. */
export interface PeerWindow {
  /** Whether it has been closed, or its frame removed. */
  readonly closed: boolean;
  /** The platform's own method. */
  postMessage(message: never, targetOrigin: string, transfer: never): void;
}

/** The options of `windowEndpoint`. */
export interface WindowOptions {
  /** The other window's origin, such as `"https://example.com"`. A sandboxed frame's is `"null"`. `"*"` takes any. */
  readonly origin: string;
  /** Tells several links between the same two windows apart. Both ends give the same. */
  readonly name?: string | undefined;
}

/** How often to look whether the window is gone (ms). One that crashed, or is stuck, does not say so itself. */
const POLL_INTERVAL = 200;

/** For each other window, and each name, how to end the link that this one has with it. */
const linksByWindow = /* @__PURE__ */ perThread("windows.1", () => new WeakMap<object, Map<string, () => void>>());

function checkOrigin(origin: unknown): void {
  check("origin", origin, ofType("string"));
  if (origin === "*" || origin === "null") return;
  let parsed: string | undefined;
  try {
    parsed = new URL(origin as string).origin;
  } catch {
    // The message below covers this too.
  }
  if (parsed === origin) return;
  const example = parsed && parsed !== "null" ? parsed : "https://example.com";
  throw badOption(`origin must be a scheme, a host and any port, with no path, such as "${example}", not "${origin}".`);
}

/**
 * Makes the endpoint for a link to a frame, a parent, a popup or an opener, which does the same for this window. Either
 * may start first. Only that window is heard, and only while it has that origin.
 *
 * @example
 * import { connect, windowEndpoint } from "stretto";
 * connect(windowEndpoint(parent, { origin: "https://example.com" }), { expose: { title: () => document.title } });
 */
export function windowEndpoint(window: PeerWindow, options: WindowOptions): Endpoint {
  if (!inPage()) throw unsupported("windowEndpoint() works only in a page. In a worker, connect over a MessagePort.");
  check("The window", window, [
    "a window, such as the contentWindow of a frame that is in the document",
    (value) => !!value && (value as Window).window === value,
  ]);
  checkOptions(options, { origin: ofType("string"), name: ofType("string") });
  const { origin, name = "" } = options;
  checkOrigin(origin);

  // Only greetings go by the window. They carry ports, on which all else follows, out of other scripts' sight.
  const events = new EventTarget();
  const sender = Math.random();
  const links = linksByWindow().get(window) ?? new Map<string, () => void>();
  linksByWindow().set(window, links);
  let peerSender: number | undefined;
  /** The greetings that wait for the peer to be known, with what they transfer. */
  const held: Array<[Greeting, unknown]> = [];
  let poll: ReturnType<typeof setInterval> | undefined;

  function stop(): void {
    clearInterval(poll);
    removeEventListener("message", receive, true);
    if (links.get(name) === end) links.delete(name);
  }

  function end(): void {
    stop();
    events.dispatchEvent(new Event("close"));
  }

  function post(receiver: number | undefined, greeting?: Greeting, transfer: unknown = []): void {
    const message: WindowMessage = { name, sender, receiver, greeting };
    window.postMessage({ [WINDOW_MARK]: message } as never, origin === "null" ? "*" : origin, transfer as never);
  }

  function receive(event: MessageEvent): void {
    const message: WindowMessage | undefined = event.data?.[WINDOW_MARK];
    if (!message || event.source !== window || (origin !== "*" && event.origin !== origin)) return;
    if (message.name !== name || message.sender === sender) return;
    event.stopImmediatePropagation();
    if (message.receiver === undefined) {
      if (peerSender === undefined) post(message.sender);
      // The window has a new page, or has made a new link. The old one will never answer.
      else if (message.sender !== peerSender) end();
    } else if (message.receiver === sender) {
      peerSender ??= message.sender;
      for (const [greeting, transfer] of held.splice(0)) post(peerSender, greeting, transfer);
      if (message.greeting && message.sender === peerSender)
        events.dispatchEvent(new MessageEvent("message", { data: { [MARK]: message.greeting } }));
    }
  }

  const endpoint: AnyEndpoint = {
    watchesPeer: true,
    start() {
      links.get(name)?.();
      links.set(name, end);
      addEventListener("message", receive, true);
      post(undefined);
      // Messages that the window posted as it closed may still be on their way, so the link ends one interval later.
      let wasClosed = false;
      poll = setInterval(() => {
        if (wasClosed) end();
        wasClosed = window.closed;
      }, POLL_INTERVAL);
    },
    postMessage(data: Record<string, Greeting>, transfer) {
      // A message with no `version` is a frame that was sent during the handshake. It can be dropped, since the link
      // posts it again once it has a port.
      if (!data[MARK].version || links.get(name) !== end) return;
      // No shared memory is offered. Two windows that could share it run on the same thread, so one that spun on it
      // would only keep the other from answering.
      const greeting = { ...data[MARK], shared: undefined };
      if (peerSender === undefined) held.push([greeting, transfer]);
      else post(peerSender, greeting, transfer);
    },
    addEventListener: (type, listener) => events.addEventListener(type, listener as EventListener),
    removeEventListener(type, listener) {
      events.removeEventListener(type, listener as EventListener);
      if (type === "message") stop();
    },
  };
  return endpoint;
}

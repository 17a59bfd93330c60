// The worker's side of a round trip.
import { connect } from "../../index.ts";
import { type Answer, type Method, openCaller, packingOf, type Wiring } from "../measure/methods/method.ts";
import { portOf } from "../measure/threads.ts";
import { awaitSetup } from "../measure/worker-group.ts";
import { digest } from "../payloads/index.ts";
import { Dispatcher } from "./dispatcher.ts";
import { CONTROL_LINK, type DispatcherApi, type Log, type ResponderApi, sourceOf, type TripSetup } from "./protocol.ts";
import { Requester } from "./requester.ts";

/** Answers one method's requests, and keeps the times for the calling thread to fetch afterwards. */
function serveRequests(method: Method, wiring: Wiring, { task, control }: TripSetup): void {
  const { pack, unpack } = packingOf(method, wiring);
  const fresh = task.timing === "transport" ? sourceOf(task) : undefined;
  let log: Log = { received: [], sent: [] };
  let span = 1;
  let left = 0;

  /** End to end: the value goes back. The time is logged for the first and the last request of each reading. */
  const echo: Answer = (request) => {
    const value = unpack(request);
    const first = left % span === 0;
    const last = --left % span === 0;
    if (first || last) {
      const now = performance.now();
      if (first) log.received.push(now);
      if (last) log.sent.push(now);
    }
    return pack(value);
  };

  /** Transport: a new payload goes back, and all between the two clock readings is left out of the round trip. */
  const replace: Answer = (request) => {
    log.received.push(performance.now());
    const value = unpack(request);
    const reply = fresh?.();
    if (--left === 0) log.digests = [digest(value), digest(reply)];
    const packed = pack(reply);
    log.sent.push(performance.now());
    return packed;
  };

  const loop = method.serve(wiring, fresh ? replace : echo);
  const api: ResponderApi = {
    now: () => performance.now(),
    begin(readings, tripsInEach) {
      log = { received: [], sent: [] };
      span = tripsInEach;
      left = readings * span;
      loop?.(left);
    },
    end: () => log,
  };
  connect(control, { ...CONTROL_LINK, expose: api });
}

/** From worker to worker: sends the requests, in place of the main thread. */
function sendRequests(method: Method, wiring: Wiring, { task, control, responders = [] }: TripSetup): void {
  const opening = responders.map(async (ports) => {
    const caller = await openCaller(method, { ...wiring, port: portOf(ports.requests) });
    return new Requester(caller, connect<ResponderApi>(ports.control, CONTROL_LINK));
  });
  const dispatcher = Promise.all(opening).then((requesters) => new Dispatcher(task, requesters));
  const api: DispatcherApi = { run: async (segment) => (await dispatcher).run(segment) };
  connect(control, { ...CONTROL_LINK, expose: api });
}

/** In a worker: takes the part that its first message gives it, with the one of `methods` that it names. */
export function serveTrips(methods: readonly Method[]): void {
  awaitSetup<TripSetup>(methods, (method, wiring, setup) => {
    if (setup.responders) sendRequests(method, wiring, setup);
    else serveRequests(method, wiring, setup);
  });
}

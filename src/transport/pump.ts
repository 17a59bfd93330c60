import { FOR_SERVERS } from "../core/build.ts";
import { createCheckpoint } from "../core/checkpoint.ts";
import { rootContext, runInCopy } from "../core/context.ts";
import { now, soon, threads } from "../core/platform.ts";
import { createTurn } from "../core/turn.ts";
import type { Inbox } from "./inbox.ts";
import { POLLS_PER_LOOK, type Spinner } from "./spinner.ts";

/** What a pump drives. */
export interface Source {
  /** Whether the pump is looking after it. Only the pump writes this. */
  isAwake: boolean;
  readonly spinner: Spinner;
  readonly inbox: Pick<Inbox, "hasNews" | "unpark">;
  /** Whether there is a frame to deliver. */
  poll(): boolean;
  /** Delivers the frame that `poll` has found. */
  deliver(): void;
  /** Whether a frame is expected, and can turn up without the event loop. */
  isWorthSpinning(): boolean;
  /** Arranges for the pump to be woken when there is a frame. Returns false if there already is one. */
  park(): boolean;
}

/**
 * Where `wake` is called from. `ON_STACK`: from within other code, so the step has to wait for the microtasks.
 * `IN_TASK`: at the start of a task, so it can run at once. `IN_OWN_TASK`: the same, but an earlier step has arranged
 * that task, so its async context needs no replacing.
 */
type Place = typeof ON_STACK | typeof IN_TASK | typeof IN_OWN_TASK;
export const ON_STACK = 0;
export const IN_TASK = 1;
export const IN_OWN_TASK = 2;

/**
 * Delivers the frames of all links on a thread, in steps. Each step starts when no microtask is left, as a `message`
 * event would, and delivers one frame, or else spins briefly and then parks the links. One pump serves them all, so
 * that a spin for one link never keeps another waiting.
 *
 * Each step runs in an async context of its own that descends from `rootContext`, so a handler never sees the
 * `AsyncLocalStorage` stores of the code that happened to wake the pump.
 */
export interface Pump {
  /** Has the pump look at a source. If the pump is idle and `place` is not `ON_STACK`, it takes a step at once. */
  wake(source: Source, place: Place): void;
  /** Runs a function as a step of its own, before any further frame. */
  defer(work: () => void): void;
}

/** The event loop gets a turn after this long (ms), or after this many looks at a clock that is frozen. */
const SLICE = 2;
const MAX_LOOKS = 5000;
/**
 * Node delivers port messages back to back, so the pump may stop and be woken again though timers have had no turn. So
 * there a new slice starts only if the pump had stopped for longer than this (ms).
 */
const PAUSE = 0.1;

const isSpinning = ({ spinner }: Source): boolean => spinner.until !== 0;

/**
 * Polls for a moment, or until a source has news. The engine optimises this loop almost at once, so it is a small
 * function of its own. Compiling a larger function around it would take a core from the two threads just as they start
 * to exchange calls.
 */
function spinOn(sources: Source[]): void {
  const { length } = sources;
  for (let polls = POLLS_PER_LOOK; polls > 0 && !sources[polls % length].inbox.hasNews(); polls--);
}

function createPump(): Pump {
  const awake: Source[] = [];
  const deferred: Array<() => void> = [];
  const checkpoint = createCheckpoint(step);
  const turn = createTurn(step);
  /** While this is true, a step is under way or sure to come. */
  let isActive = false;
  /** The awake source that was polled last. They take turns. */
  let cursor = 0;
  /** When the event loop is due its turn, or 0 if the next step starts a slice. */
  let sliceEnd = 0;
  /** When the pump stopped, or 0 if it has not since the last step. */
  let stoppedAt = 0;
  let looks = 0;

  function step(): void {
    const time = performance.now();
    if (sliceEnd === 0 || (stoppedAt !== 0 && (!FOR_SERVERS || !threads || time - stoppedAt > PAUSE))) {
      sliceEnd = time + SLICE;
      looks = 0;
    }
    stoppedAt = 0;
    const isOver = time > sliceEnd || ++looks > MAX_LOOKS;
    const source = isOver || deferred.length > 0 ? undefined : (nextReady() ?? waitForFrame(time));
    if (source || (deferred.length > 0 && !isOver)) {
      // The next step inherits the async context in which it is requested. So request it before the handler runs, which
      // may set a store with `enterWith`.
      const { isNear } = checkpoint;
      if (isNear) checkpoint.request();
      try {
        if (source) source.deliver();
        else deferred.shift()?.();
      } finally {
        if (!isNear) soon(stepUnlessIdle);
      }
    } else if (isActive) {
      sliceEnd = 0;
      turn();
    }
  }

  /** Follows a delivery where the next step would cost a new task. If all links can park, that task is saved. */
  function stepUnlessIdle(): void {
    if (!parkIdle(now())) checkpoint.request();
  }

  function nextReady(): Source | undefined {
    for (let left = awake.length; left > 0; left--) {
      if (++cursor >= awake.length) cursor = 0;
      if (awake[cursor].poll()) return awake[cursor];
    }
    return undefined;
  }

  /** Spins until a source has a frame. Gives nothing once all are parked, there is other work, or the slice is over. */
  function waitForFrame(time: number): Source | undefined {
    for (let isFirstLook = true; !parkIdle(time); isFirstLook = false) {
      if (awake.some(isSpinning)) spinOn(awake);
      const source = nextReady();
      // Reading the clock is slow, so skip it if the first short spin found a frame. After a longer spin, this thread
      // may have lost its core for a while, and the spinner needs the true time to notice.
      if (!source || !isFirstLook) time = now();
      source?.spinner.arrived(time);
      if (source || deferred.length > 0 || time > sliceEnd || ++looks > MAX_LOOKS) return source;
    }
    return undefined;
  }

  /** Parks the sources that have no frame and are not to be spun for. Returns whether the pump has stopped. */
  function parkIdle(time: number): boolean {
    for (let i = awake.length - 1; i >= 0; i--) {
      const source = awake[i];
      if (source.isWorthSpinning() && source.spinner.goesOn(time)) continue;
      source.spinner.until = 0;
      if (source.park()) {
        source.isAwake = false;
        awake[i] = awake[awake.length - 1];
        awake.pop();
      } else source.inbox.unpark();
    }
    if (awake.length + deferred.length > 0) return false;
    isActive = false;
    stoppedAt = time;
    return true;
  }

  function wake(source: Source | undefined, place: Place): void {
    if (source && !source.isAwake) {
      source.isAwake = true;
      awake.push(source);
      source.inbox.unpark();
    }
    if (isActive) return;
    // Request the step before `isActive` is set. On a full stack the request throws, and a pump that was marked active
    // with no step to come would never run again.
    if (place === ON_STACK) {
      if (FOR_SERVERS && rootContext) rootContext.runInAsyncScope(checkpoint.request);
      else checkpoint.request();
    }
    isActive = true;
    if (FOR_SERVERS && rootContext && place === IN_TASK) runInCopy(rootContext, step, undefined);
    else if (place !== ON_STACK) step();
  }

  function defer(work: () => void): void {
    deferred.push(work);
    wake(undefined, ON_STACK);
  }

  return { wake, defer };
}

let pump: Pump | undefined;

/** This thread's pump. */
export function threadPump(): Pump {
  pump ??= createPump();
  return pump;
}

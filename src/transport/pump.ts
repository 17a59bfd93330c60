import { createCheckpoint } from "../core/checkpoint.ts";
import { rootContext } from "../core/context.ts";
import { now, soon, threads } from "../core/platform.ts";
import { Queue } from "../core/queue.ts";
import { createTurn } from "../core/turn.ts";
import { POLLS_PER_LOOK, type Spinner } from "./spinner.ts";

/** What a pump drives. */
export interface Source {
  /** Whether the pump is looking after it. Only the pump writes this. */
  isAwake: boolean;
  readonly spinner: Spinner;
  /** Whether there is a frame to deliver. As cheap as can be. */
  poll(): boolean;
  /** Delivers the frame that `poll` has found. */
  deliver(): void;
  /** Whether a frame is expected, and can turn up without the event loop. */
  isWorthSpinning(): boolean;
  /** Arranges for `Pump.wake` to be called when there is a frame. Returns false if there already is one. */
  park(): boolean;
  /** Withdraws that arrangement. */
  unpark(): void;
}

/** The event loop gets a turn after this long (ms), or after this many looks at a clock that is frozen. */
const SLICE = 2;
const MAX_LOOKS = 20_000;
/** Node delivers port messages back to back. Only a pause of this many ms between two shows that timers had a turn. */
const PAUSE = 0.1;

/**
 * Delivers the frames of all links on a thread, in steps. Each step starts when no microtask is left, as a `message`
 * event would, and delivers one frame, or else spins briefly and then parks the links. One pump serves them all, so
 * that a spin for one link never keeps another waiting. Steps run in the root context.
 */
export class Pump {
  readonly #awake: Source[] = [];
  readonly #deferred = new Queue<() => void>();
  readonly #checkpoint = createCheckpoint(() => this.#step());
  readonly #turn = createTurn(() => this.#step());
  /** While this is true, a step is under way or sure to come. */
  #isActive = false;
  /** The awake source that was polled last. They take turns. */
  #cursor = 0;
  /** What the next step does about the slice: nothing, start one if there was a pause, or start one. */
  #slice: "running" | "paused" | "over" = "over";
  #sliceEnd = 0;
  #lastLook = 0;
  #looks = 0;

  /**
   * Has the pump look at a source. `place` says where the caller is: on the stack of other code, at the start of a task,
   * or at the start of a task whose context is the root's. A task's first step is taken at once.
   */
  wake(source: Source, place: "stack" | "task" | "root task"): void {
    if (!source.isAwake) {
      source.isAwake = true;
      this.#awake.push(source);
      source.unpark();
    }
    if (this.#isActive) return;
    this.#isActive = true;
    if (place === "stack") this.#requestFromAnyContext();
    else if (place === "task" && rootContext) rootContext.runInAsyncScope(this.#step, this);
    else this.#step();
  }

  /** Runs a function as a step of its own, before any further frame. */
  defer(work: () => void): void {
    this.#deferred.add(work);
    if (this.#isActive) return;
    this.#isActive = true;
    this.#requestFromAnyContext();
  }

  #requestFromAnyContext(): void {
    if (rootContext) rootContext.runInAsyncScope(this.#checkpoint.request);
    else this.#checkpoint.request();
  }

  #step(): void {
    const awake = this.#awake;
    let time = now();
    if (this.#slice !== "running") {
      if (this.#slice === "over" || !threads || time - this.#lastLook > PAUSE) {
        this.#sliceEnd = time + SLICE;
        this.#looks = 0;
      }
      this.#slice = "running";
    }

    for (let polls = 1; time <= this.#sliceEnd && ++this.#looks < MAX_LOOKS; polls = POLLS_PER_LOOK) {
      if (this.#deferred.size > 0) {
        this.#run(undefined);
        return;
      }
      for (let left = polls * awake.length; left > 0; left--) {
        this.#cursor = this.#cursor + 1 < awake.length ? this.#cursor + 1 : 0;
        const source = awake[this.#cursor];
        if (!source.poll()) continue;
        // The clock is worth another look only after a spin that was long enough to have lost its core.
        if (source.spinner.until !== 0) source.spinner.arrived(time - this.#lastLook > 0.01 ? now() : time);
        this.#run(source);
        return;
      }
      if (polls === 1) this.#lastLook = time;
      else time = now();
      if (this.#parkIdle(time)) return;
    }
    this.#slice = "over";
    this.#turn();
  }

  /** Delivers a source's frame, or else does the first deferred work. */
  #run(source: Source | undefined): void {
    try {
      if (source) source.deliver();
      else this.#deferred.take()();
    } finally {
      if (this.#checkpoint.isNear) this.#checkpoint.request();
      else soon(this.#stepUnlessIdle);
    }
  }

  /** A step would cost a task, which a link that only has to park does not need. */
  readonly #stepUnlessIdle = (): void => {
    if (!this.#parkIdle(now())) this.#checkpoint.request();
  };

  /** Parks the sources that have no frame and are not to be spun for. Returns whether the pump has stopped. */
  #parkIdle(time: number): boolean {
    const awake = this.#awake;
    for (let i = awake.length - 1; i >= 0; i--) {
      const source = awake[i];
      if (source.isWorthSpinning() && source.spinner.goesOn(time)) continue;
      source.spinner.until = 0;
      if (source.park()) {
        source.isAwake = false;
        awake[i] = awake[awake.length - 1];
        awake.pop();
      } else source.unpark();
    }
    if (awake.length + this.#deferred.size > 0) return false;
    this.#isActive = false;
    this.#slice = "paused";
    this.#lastLook = time;
    return true;
  }
}

let pump: Pump | undefined;

/** This thread's pump. */
export function threadPump(): Pump {
  pump ??= new Pump();
  return pump;
}

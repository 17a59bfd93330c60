import type { LoadName } from "./trial/protocol.ts";

/** One way in which apps call a worker, and the figure by which it is judged. */
export interface Pattern {
  name: string;
  title: string;
  load: LoadName;
  /** Which figure counts, if not the load's `times`. */
  figure?: "start" | "cpu";
  /** The speed-up over postMessage that shared memory should give in Node and Chromium, with a core to spare. */
  target?: number;
  /** The same over comlink. */
  comlinkTarget?: number;
}

/** The app patterns. They are listed in the order in which a trial sends their loads. */
export const PATTERNS: readonly Pattern[] = [
  { name: "start", title: "new Worker to the first answer", load: "first", figure: "start", target: 0.75 },
  { name: "first", title: "the first 1,000 calls", load: "first", target: 1 },
  { name: "frame", title: "one call a frame", load: "frame", target: 0.95 },
  { name: "chain", title: "a chain of 20 calls a frame", load: "chain", target: 3 },
  { name: "cpu", title: "CPU time of a frame of chains", load: "chain", figure: "cpu", target: 0.9 },
  { name: "burst", title: "100 calls at once, each frame", load: "burst", target: 1.3 },
  { name: "handler", title: "time added to a 0.5 ms handler", load: "handler", target: 1.3 },
  { name: "loop", title: "a call in a hot loop", load: "loop", target: 6 },
  { name: "in-flight", title: "an add call, 1,000 in flight", load: "in-flight", comlinkTarget: 30 },
];

/** What Stretto should reach anywhere, in every pattern but the start. */
const LEAST_SPEED_UP = 0.85;

/** The targets that hold. `favoured` is shared memory in Node or Chromium, on more than one core. */
export function targetsOf(pattern: Pattern, favoured: boolean): Pick<Pattern, "target" | "comlinkTarget"> {
  if (favoured) return pattern;
  return pattern.figure === "start" ? {} : { target: LEAST_SPEED_UP };
}

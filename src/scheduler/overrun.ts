import { machine } from "./machine.ts";
import type { Culprit, Overrun } from "./types.ts";

/** A slice that took too long. Times are in ms. */
export interface LongSlice {
  readonly start: number;
  readonly duration: number;
  /** How much longer it took than it should have. */
  readonly excess: number;
  /** How much of it the garbage collector is known to have taken. */
  readonly collecting: number;
}

/** Says what held the thread. It names a cause only if that took at least half of the excess. */
export function explain(name: string, compiled: boolean, { start, duration, excess, collecting }: LongSlice): Overrun {
  const suspect = machine.suspect?.(start);
  const place = suspect && suspect.duration >= excess / 2 ? suspect : undefined;
  const where = place && { file: place.file, line: place.line };
  let culprit: Culprit | undefined;
  let why =
    "A long native call, unmarked code or garbage collection can do that. Compile with `development` to find out.";
  if (collecting >= excess / 2 && !(place && place.duration - collecting >= excess / 2)) {
    culprit = { name: "garbage collection", ...where, kind: "gc" };
    why = `Garbage collection took ${collecting.toFixed(1)} ms of that. Make fewer objects that live long.`;
  } else if (place) {
    culprit = { name: place.name, ...where, kind: place.kind };
    const advice = {
      unmarked: 'is not compiled with "use preempt". Mark it.',
      native: "is native code. Give it less at a time, or move it to a worker.",
      atomic: `runs atomically: ${place.reason}.`,
    };
    why = `${place.name}, at ${place.file}:${place.line}, ${advice[place.kind]}`;
  } else if (!compiled) {
    culprit = { name, kind: "unmarked" };
    why = 'It was not compiled with "use preempt". Do that, or yield more.';
  }
  const message = `"${name}" held the thread for ${duration.toFixed(1)} ms. ${why}`;
  return { name, duration, compiled, message, ...(culprit && { culprit }) };
}

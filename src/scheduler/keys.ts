/*
 * Jobs with one key run one at a time. Each key has a linked list, its line, which starts with an opening bracket. Each
 * job adds a pair of brackets to the line, and removes them when it settles. The pair goes at the end, unless the job
 * was submitted inside a job with the same key: then it goes just before that job's closing bracket.
 *
 * A job may start when the place before its opening bracket is also an opening bracket. In `( (A (B B) A) (C C)`, A may
 * start, and so may B, which A submitted and may be waiting for. C waits until both have left.
 */

interface Place {
  previous: Place;
  next: Place;
  /** For an opening bracket: starts the job. It is cleared once that is done. */
  start?: (() => void) | undefined;
  readonly opens: boolean;
}

/** A job's turn with a key. */
export interface Turn {
  readonly key: unknown;
  readonly closing: Place;
  /** The turn of the nearest job with a key that this one was submitted inside. */
  outer: Turn | undefined;
  /** Leaves the line. Undefined once that is done. */
  end: (() => void) | undefined;
}

/** The nearest of a turn and those around it that has not ended. */
export function liveTurn(turn: Turn | undefined): Turn | undefined {
  let live = turn;
  while (live && !live.end) live = live.outer;
  return live;
}

function insertBefore(next: Place, opens: boolean): Place {
  const place = { previous: next.previous, next, opens };
  next.previous.next = place;
  next.previous = place;
  return place;
}

function remove({ previous, next }: Place): void {
  previous.next = next;
  next.previous = previous;
}

function startIfFirst(place: Place): void {
  const { start } = place;
  if (!place.previous.opens) return;
  place.start = undefined;
  start?.();
}

/** Makes the function that gives a job its turn. That calls `start` when the turn has come, which may be at once. */
export function createKeys(): (key: unknown, outer: Turn | undefined, start: () => void) => Turn {
  /** For each key, the opening bracket that starts its line. A line is circular, so its end is just before that. */
  const lines = new Map<unknown, Place>();
  return (key, outer, start) => {
    const line = lines.get(key) ?? ({ opens: true } as Place);
    if (!line.next) lines.set(key, Object.assign(line, { previous: line, next: line }));
    let holder = outer;
    while (holder && holder.key !== key) holder = liveTurn(holder.outer);
    const closing = insertBefore(holder?.closing ?? line, false);
    const opening = insertBefore(closing, true);
    const turn: Turn = {
      key,
      closing,
      outer,
      end() {
        turn.end = undefined;
        // Skip the turns that have ended, or a job that keeps resubmitting itself would keep them all in memory.
        turn.outer = liveTurn(turn.outer);
        remove(opening);
        remove(closing);
        if (line.next === line) lines.delete(key);
        else startIfFirst(closing.next);
      },
    };
    opening.start = start;
    startIfFirst(opening);
    return turn;
  };
}

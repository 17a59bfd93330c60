/*
 * Jobs with one key take turns. Each key has a line, in which a job has two places, like a pair of brackets. A job that
 * is submitted inside a turn goes between that turn's brackets. So a job may start once an opening bracket is right before
 * its own: either the line's, or that of the turn that it is in.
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
  /** Each line is a ring, and this is the line's own bracket. */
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
        // A job that submits itself again and again must not keep all its forerunners.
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

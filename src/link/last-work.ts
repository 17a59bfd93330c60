type Reaction = ((value: never) => unknown) | null | undefined;

/** Whether a reaction is one of the nameless built-in functions by which `await` or `Promise.race` follow a promise. */
function isFollower(reaction: Reaction): boolean {
  return typeof reaction === "function" && !reaction.name && /\{\s*\[native code]\s*}$/.test(String(reaction));
}

/**
 * Gives out a link's `closed` in a thread that its peer may end, and follows the work that is chained to it, so that the
 * peer can wait for just that. The code after an `await` cannot be followed, and so counts as never done.
 */
export class LastWork<Value> {
  readonly promise: Promise<Value>;
  /** The reactions that have been added and have not finished. */
  #unfinished = 0;
  #onDone: (() => void) | undefined;

  constructor(source: Promise<Value>) {
    const follow = (reaction: Reaction, pass: (value: never) => unknown): ((value: never) => unknown) => {
      return (value) => {
        let result: unknown;
        try {
          result = (typeof reaction === "function" ? reaction : pass)(value);
          return result;
        } finally {
          Promise.allSettled([result]).then(() => {
            if (--this.#unfinished === 0) this.#onDone?.();
          });
        }
      };
    };
    const add = (count: number): number => (this.#unfinished += count);
    // What its `then` returns is of this class too, so a whole chain is followed.
    class Followed<T> extends Promise<T> {
      // biome-ignore lint/suspicious/noThenProperty: this is a promise
      override then<A, B>(onValue?: Reaction, onError?: Reaction): Promise<A | B> {
        add(isFollower(onValue) ? Infinity : 1);
        const passOn = follow(onValue, (value) => value);
        return super.then(passOn as never, follow(onError, (error) => Promise.reject(error)) as never);
      }
    }
    this.promise = new Followed<Value>((resolve) => source.then(resolve));
  }

  /** Resolves when no reaction is left to finish. */
  done(): Promise<void> {
    return new Promise((resolve) => {
      if (this.#unfinished === 0) resolve();
      else this.#onDone = resolve;
    });
  }
}

import type { PreparedStatement, SqlValue } from "@sqlite.org/sqlite-wasm";
import type { Store } from "./store.ts";

/** A row's values, in the order of its columns. */
export type Row = SqlValue[];

const MOST_ROWS = 10_000;

// WebKit lacks the symbol, so the method below would be named "undefined" and never run. Stretto looks for this one.
(Symbol as { dispose?: symbol }).dispose ??= Symbol.for("Symbol.dispose");

/** A prepared SELECT. It holds memory inside SQLite, which no garbage collector frees, so it must be disposed. */
export class Statement {
  readonly #store: Store;
  readonly #prepared: PreparedStatement;
  readonly #onFinalized: () => void;

  constructor(store: Store, sql: string, onFinalized: () => void) {
    this.#store = store;
    this.#prepared = store.guarded(() => store.db.prepare(sql));
    this.#onFinalized = onFinalized;
  }

  columns(): string[] {
    // SQLite prepares a few commands, such as VACUUM, without asking the store's guard, which stops them when they run.
    return this.#prepared.columnCount === 0 ? [] : this.#prepared.getColumnNames();
  }

  /** Runs it on the data as it is now. */
  rows(): Row[] {
    return this.#store.guarded(() => {
      const rows: Row[] = [];
      try {
        while (this.#prepared.step()) {
          if (rows.length === MOST_ROWS) throw new Error(`It has more than ${MOST_ROWS} rows. Add a LIMIT.`);
          rows.push(this.#prepared.get([]));
        }
      } finally {
        this.#prepared.reset();
      }
      return rows;
    });
  }

  /** For a remote statement, Stretto calls this when the tab leaves its `using` block, or closes. */
  [Symbol.dispose](): void {
    this.#prepared.finalize();
    this.#onFinalized();
  }
}

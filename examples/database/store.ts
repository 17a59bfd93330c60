import initSqlite, { type Database, type Sqlite3Static } from "@sqlite.org/sqlite-wasm";

/** One worker serves every tab, so a query that never ended would stop them all. */
const MOST_MS = 1000;

const SCHEMA = `
  CREATE TABLE todos (id INTEGER PRIMARY KEY AUTOINCREMENT, text TEXT NOT NULL, done INTEGER NOT NULL DEFAULT 0);
  INSERT INTO todos (text, done) VALUES ('Open this page', 1), ('Open a second tab', 0), ('Tick this in that tab', 0);
`;

/** The database, and the way to run SQL that a tab has written. */
export interface Store {
  readonly db: Database;
  /** Runs `work`, during which SQLite only reads, and gives up after `MOST_MS`. */
  guarded<Result>(work: () => Result): Result;
}

function loadSqlite(): Promise<Sqlite3Static> {
  return new Promise((resolve, reject) => {
    const fail = (cause: unknown): void => reject(new Error(`SQLite did not load (${cause}).`, { cause }));
    // If its WebAssembly is missing or forbidden, SQLite's promise never settles. The only sign is this event.
    addEventListener("unhandledrejection", ({ reason }) => fail(reason), { once: true });
    initSqlite().then(resolve, fail);
  });
}

/** Loads SQLite, and makes the table in memory. */
export async function openStore(): Promise<Store> {
  const { capi, oo1, SQLite3Error } = await loadSqlite();
  const db = new oo1.DB(":memory:");
  db.exec(SCHEMA);

  /** When the guarded work must end. Undefined while the worker's own SQL runs. */
  let end: number | undefined;
  const reads: number[] = [capi.SQLITE_SELECT, capi.SQLITE_READ, capi.SQLITE_FUNCTION, capi.SQLITE_RECURSIVE];
  const allows = (action: number): boolean => end === undefined || reads.includes(action);
  capi.sqlite3_set_authorizer(db, (_, action) => (allows(action) ? capi.SQLITE_OK : capi.SQLITE_DENY), 0);
  capi.sqlite3_progress_handler(db, 1000, () => Number(end !== undefined && performance.now() > end), 0);

  function guarded<Result>(work: () => Result): Result {
    end = performance.now() + MOST_MS;
    try {
      return work();
    } catch (cause) {
      if (!(cause instanceof SQLite3Error)) throw cause;
      if (cause.resultCode === capi.SQLITE_AUTH) throw new Error("Only SELECT is allowed here.");
      if (cause.resultCode === capi.SQLITE_INTERRUPT) throw new Error(`It was stopped after ${MOST_MS} ms.`);
      throw new Error(cause.message.replace(/^SQLITE_\w+: sqlite3 result code \d+: /, ""), { cause });
    } finally {
      end = undefined;
    }
  }
  return { db, guarded };
}

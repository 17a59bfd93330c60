import type { SqlValue } from "@sqlite.org/sqlite-wasm";
import { type RemoteObject, remote, serve } from "stretto";
import { type Row, Statement } from "./statement.ts";
import { openStore } from "./store.ts";
import { type Listener, Subscriptions } from "./subscriptions.ts";

/** What the worker holds, for all tabs together. */
export type Counts = { tabs: number; queries: number; statements: number };

// Each call awaits this, so that a tab hears why SQLite did not load. After a throw up here it could only time out.
const opening = openStore();
const liveQueries = new Subscriptions<Row[]>();
const counts = new Subscriptions<Counts>();
let tabs = 0;

async function change(sql: string, bind: SqlValue[]): Promise<void> {
  (await opening).db.exec({ sql, bind });
  liveQueries.publish();
}

async function prepare(sql: string): Promise<Statement> {
  return new Statement(await opening, sql, () => counts.publish());
}

const api = {
  // A marked field is a path: a tab calls `link.call.todos.add("milk")`.
  todos: remote({
    add: (text: string): Promise<void> => change("INSERT INTO todos (text) VALUES (?)", [text]),
    tick: (id: number, done: boolean): Promise<void> =>
      change("UPDATE todos SET done = ? WHERE id = ?", [Number(done), id]),
    remove: (id: number): Promise<void> => change("DELETE FROM todos WHERE id = ?", [id]),
  }),

  /** The statement stays here, and the tab gets a stub of it. */
  async prepare(sql: string): Promise<RemoteObject<Statement>> {
    const statement = await prepare(sql);
    counts.publish();
    return remote(statement);
  },

  /** A live query: sends the rows now, and after every change. */
  async watch(sql: string, listener: Listener<Row[]>): Promise<void> {
    const statement = await prepare(sql);
    liveQueries.add(
      listener,
      () => statement.rows(),
      () => statement[Symbol.dispose](),
    );
    counts.publish();
  },

  async watchCounts(listener: Listener<Counts>): Promise<void> {
    const { db } = await opening;
    counts.add(listener, () => ({ tabs, queries: liveQueries.size, statements: db.openStatementCount() }));
  },
};
export type Api = typeof api;

serve(api, {
  async onConnect(link) {
    tabs++;
    counts.publish();
    await link.closed;
    tabs--;
    counts.publish();
  },
});

import { connect, type Link, release } from "stretto";
import { byId, clear, say, show } from "../common/panel.ts";
import type { Row } from "./statement.ts";
import { type Actions, showAnswer, showRefusal, showTodos } from "./view.ts";
import type { Api } from "./worker.ts";

const FILTERS: Record<string, string> = { all: "true", open: "NOT done", done: "done" };

const controls = byId<HTMLFieldSetElement>("controls");
const filter = byId<HTMLSelectElement>("filter");
const text = byId<HTMLInputElement>("text");

function fail({ message }: Error): void {
  controls.disabled = true;
  clear("tabs", "queries", "statements");
  say(
    `The database's worker failed. ${message} To try again, close this page's other tabs and reload. ` +
      "Stretto's package leaves SQLite out, so this demo needs “npm run lab” in a clone.",
  );
}

/** Keeps the list current through a live query, and returns the way to end that. */
function watchTodos(link: Link<Api>): () => void {
  const actions: Actions = {
    tick: (id, done) => link.call.todos.tick(id, done).catch(fail),
    remove: (id) => link.call.todos.remove(id).catch(fail),
  };
  const listener = (rows: Row[]): void => showTodos(rows, actions);
  link.call.watch(`SELECT id, text, done FROM todos WHERE ${FILTERS[filter.value]} ORDER BY id`, listener).catch(fail);
  return () => release(listener);
}

async function ask(link: Link<Api>, sql: string): Promise<void> {
  // However this function ends, `using` releases the stub, and the worker then finalizes the statement.
  using statement = await link.call.prepare(sql);
  const [columns, rows] = await Promise.all([statement.columns(), statement.rows()]);
  showAnswer(columns, rows);
}

async function start(): Promise<void> {
  const link = connect<Api>(new SharedWorker(new URL("./worker.js", import.meta.url), { type: "module" }));
  link.closed.then(fail);
  await link.call.watchCounts(show);

  let stopWatching = watchTodos(link);
  filter.addEventListener("change", () => {
    stopWatching();
    stopWatching = watchTodos(link);
  });
  byId("add").addEventListener("submit", (event) => {
    event.preventDefault();
    link.call.todos.add(text.value.trim()).catch(fail);
    text.value = "";
  });
  byId("ask").addEventListener("submit", (event) => {
    event.preventDefault();
    ask(link, byId<HTMLTextAreaElement>("sql").value).catch((error: Error) => showRefusal(error.message));
  });
  controls.disabled = false;
}

if (typeof SharedWorker === "function") start().catch(fail);
else say("This browser has no SharedWorker, which this demo needs to share its database. Try another browser.");

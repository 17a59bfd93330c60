// Draws rows. Whatever a user has typed goes in as text, never as HTML.
import { byId } from "../common/panel.ts";
import type { Row } from "./statement.ts";

/** What the list's controls do. */
export interface Actions {
  tick(id: number, done: boolean): void;
  remove(id: number): void;
}

function itemOf([id, text, done]: Row, actions: Actions): DocumentFragment {
  const item = document.importNode(byId<HTMLTemplateElement>("todo").content, true);
  const box = item.querySelector("input") as HTMLInputElement;
  box.id = `tick-${id}`;
  box.checked = done === 1;
  box.addEventListener("change", () => actions.tick(Number(id), box.checked));
  const button = item.querySelector("button") as HTMLButtonElement;
  button.id = `remove-${id}`;
  button.ariaLabel = `Delete ${text}`;
  button.addEventListener("click", () => actions.remove(Number(id)));
  item.querySelector("span")?.replaceChildren(String(text));
  return item;
}

/** Draws the list from rows of id, text and done. The keyboard's focus stays where it was. */
export function showTodos(rows: Row[], actions: Actions): void {
  const focused = byId("todos").querySelector(":focus");
  byId("todos").replaceChildren(...rows.map((row) => itemOf(row, actions)));
  if (focused) document.getElementById(focused.id)?.focus();
}

/** Draws the answer to the user's SQL. */
export function showAnswer(columns: string[], rows: Row[]): void {
  const table = byId<HTMLTableElement>("answer");
  table.replaceChildren();
  table.createCaption().append(rows.length === 1 ? "1 row" : `${rows.length} rows`);
  const head = table.createTHead().insertRow();
  for (const name of columns) head.appendChild(document.createElement("th")).append(name);
  const body = table.createTBody();
  for (const row of rows) {
    const line = body.appendChild(document.createElement("tr"));
    for (const value of row) line.insertCell().append(String(value ?? "NULL"));
  }
  byId("refusal").hidden = true;
}

/** Says why the user's SQL has no answer. */
export function showRefusal(reason: string): void {
  byId("answer").replaceChildren();
  byId("refusal").textContent = `That SQL did not run. ${reason}`;
  byId("refusal").hidden = false;
}

import { showLongestFrame } from "../common/longest-frame.ts";
import { byId, clear, type Mode, onMode, show } from "../common/panel.ts";
import type { Book } from "./books.ts";
import { plain, stretto } from "./search.ts";

const input = byId<HTMLInputElement>("query");
const forgetFrames = showLongestFrame();
let mode: Mode;
let last: AbortController | undefined;
let counts = { finished: 0, cancelled: 0 };

async function update(): Promise<void> {
  last?.abort();
  last = new AbortController();
  const { signal } = last;
  // A search that a switch of mode cancels belongs to the old mode's counts.
  const own = counts;
  const query = input.value.trim();
  if (!query) return list([], "Type to search.");
  show({ status: `Searching for “${query}”…` });
  try {
    const { books, ms } = await { plain, stretto }[mode](query, signal);
    list(books, `${books.length > 0 ? "The best matches" : "No match"} for “${query}”`);
    show({ time: `${ms.toFixed(0)} ms` });
    own.finished++;
  } catch (error) {
    if (!signal.aborted) throw error;
    own.cancelled++;
  }
  show(counts);
}

function list(books: Book[], status: string): void {
  const items = books.map(({ title, author }) =>
    Object.assign(document.createElement("li"), { textContent: `${title}, by ${author}` }),
  );
  byId("hits").replaceChildren(...items);
  show({ status });
}

input.addEventListener("input", update);
onMode((chosen) => {
  mode = chosen;
  counts = { finished: 0, cancelled: 0 };
  forgetFrames();
  show(counts);
  clear("time");
  update();
});

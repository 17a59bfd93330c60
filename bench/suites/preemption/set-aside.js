// Work for two packages that the compiler is not tuned on. They show whether a gain carries over: never profile them.
"use preempt";

import highlighter from "highlight.js/lib/core";
import javascript from "highlight.js/lib/languages/javascript";
import { fromJS, Map as PersistentMap } from "immutable";

highlighter.registerLanguage("javascript", javascript);

export function highlight(source) {
  return highlighter.highlight(source, { language: "javascript" }).value;
}

export function indexRecords(records) {
  const list = fromJS(records);
  const counts = list.reduce((all, record) => all.update(record.get("author"), 0, (n) => n + 1), PersistentMap());
  const titles = list.filter((record) => counts.get(record.get("author")) > 1).map((record) => record.get("title"));
  return [counts.size, titles.sortBy((title) => title.length).toArray()];
}

// A code block that opens with "```js from=PATH" is a copy of files of an app that the tests run.
//
// PATH starts at the project's root. If it is a file, the block is that file. If it is a folder, each line such as
// `// src/worker.ts` starts the copy of a file in that folder.
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { ROOT, readPage } from "./markdown.js";
import { splitFiles } from "./snippets.js";

const statOf = (path) => statSync(path, { throwIfNoEntry: false });

function copiesIn(block, root) {
  if (!statOf(join(root, block.from))?.isDirectory()) return [block];
  return splitFiles(block).map(({ name, line, code }) => ({
    from: `${block.from}/${name}`,
    line,
    code: code.replace(`// ${name}\n`, ""),
  }));
}

/** A message for each copy on a page that is not equal to its file. */
export function staleCopies(path, root = ROOT) {
  const copies = readPage(path, root).blocks.flatMap((block) => (block.from ? copiesIn(block, root) : []));
  return copies.flatMap(({ from, line, code }) => {
    if (!statOf(join(root, from))?.isFile()) return `${path}:${line}: ${from} is no file`;
    return readFileSync(join(root, from), "utf8").trim() === code.trim() ? [] : `${path}:${line}: ${from} differs`;
  });
}

// Reads the project's Markdown: its code blocks, its links and the anchors that GitHub gives its headings.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import Slugger from "github-slugger";
import MarkdownIt from "markdown-it";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** The files below a folder of the project whose names end in `suffix`, as paths from the root. */
export function filesIn(folder, suffix) {
  const names = readdirSync(join(ROOT, folder), { recursive: true }).filter((name) => name.endsWith(suffix));
  return names.map((name) => join(folder, name)).sort();
}

/** Every page of the manual, as a path from the root. */
export const PAGES = ["README.md", ...filesIn("docs", ".md"), ...filesIn("examples", ".md")];

/** A page's code blocks and links, each with its line from 1, and its anchors. For `from`, see copies.js. */
export function readPage(path, root = ROOT) {
  const tokens = new MarkdownIt().parse(readFileSync(join(root, path), "utf8"), {});
  const slugger = new Slugger();
  const page = { blocks: [], links: [], anchors: new Set() };
  let line = 1;
  tokens.forEach(({ type, map, info, content, children }, index) => {
    // A table's cells have no lines of their own, but its rows do.
    if (map) line = map[0] + 1;
    if (type === "fence") {
      const [language, from] = [info.split(" ")[0], / from=(\S+)/.exec(info)?.[1]];
      page.blocks.push({ path, line: line + 1, language, from, code: content });
    }
    if (tokens[index - 1]?.type === "heading_open") {
      page.anchors.add(slugger.slug(children.map((child) => child.content).join("")));
    }
    for (const child of children ?? []) {
      if (child.type.endsWith("break")) line++;
      const target = child.attrGet("href") ?? child.attrGet("src");
      if (target) page.links.push({ line, target });
    }
  });
  return page;
}

/** A message for each relative link of a page that leads to no file, or to no heading. */
export function brokenLinks(path, root = ROOT) {
  return readPage(path, root).links.flatMap(({ line, target }) => {
    if (URL.canParse(target)) return [];
    const [file, anchor] = target.split("#").map(decodeURIComponent);
    const destination = file ? join(path, "..", file) : path;
    if (!existsSync(join(root, destination))) return `${path}:${line}: ${target} leads to no file`;
    const isLost = anchor && destination.endsWith(".md") && !readPage(destination, root).anchors.has(anchor);
    return isLost ? `${path}:${line}: ${target} leads to no heading` : [];
  });
}

// Turns the code in the manual and in doc comments into small projects, and type-checks them.
//
// A line such as `// worker.ts` starts a file of that name. A block may import the files of its page's other blocks: the
// nearest before it, or else the nearest after. Names that stand for the reader's own code are in prelude.d.ts.
// A block that is copied from an app is left out, since the app's own test runs it: see copies.js.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { parse } from "../../scripts/syntax.js";
import { ROOT, readPage } from "./markdown.js";

const EXTENSIONS = { ts: "ts", typescript: "ts", js: "js", javascript: "js" };
const FILE_NAME = /^\/\/ (\w[\w./-]*\.[cm]?[jt]sx?)$/;

/** The `@example` blocks of a source file, in the form of a page's code blocks. */
function examplesIn(path, root) {
  const text = readFileSync(join(root, path), "utf8");
  if (!text.includes("@example")) return [];
  return parse(path, text).comments.flatMap(({ start, value }) =>
    [...value.matchAll(/@example(.*?)(?=\n\s*\* @|$)/gs)].map(({ index, 1: body }) => ({
      path,
      line: text.slice(0, start + 2 + index).split("\n").length,
      language: "ts",
      code: body.replace(/^ *\* ?/gm, ""),
    })),
  );
}

/** A block's files, each with the line of its page at which it starts. */
export function splitFiles({ path, line, language, code }) {
  const files = [];
  code.split("\n").forEach((text, index) => {
    const name = FILE_NAME.exec(text)?.[1];
    if (name || index === 0) {
      files.push({ name: name ?? `snippet.${EXTENSIONS[language]}`, path, line: line + index, code: "" });
    }
    files.at(-1).code += `${text}\n`;
  });
  return files;
}

/** The snippets of a page or a source file: each block's `own` files, and `all` that it can import. */
export function snippetsOf(path, root = ROOT) {
  const blocks = path.endsWith(".md") ? readPage(path, root).blocks : examplesIn(path, root);
  const filesByBlock = blocks.filter(({ language, from }) => language in EXTENSIONS && !from).map(splitFiles);
  return filesByBlock.map((own, index) => {
    const nearestLast = [...filesByBlock.slice(index + 1).reverse(), ...filesByBlock.slice(0, index + 1)].flat();
    return { own, all: [...new Map(nearestLast.map((file) => [file.name, file])).values()] };
  });
}

/** Writes a file, and the folders above it. */
export function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

/** A folder, removed after the test, in which the built package and its development dependencies are installed. */
export function createProject(t) {
  const outer = mkdtempSync(join(tmpdir(), "stretto-docs-"));
  t.after(() => rmSync(outer, { recursive: true }));
  const folder = join(outer, "app");
  write(join(folder, "package.json"), '{ "type": "module" }');
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(join(ROOT, "node_modules"), join(outer, "node_modules"), "junction");
  symlinkSync(ROOT, join(folder, "node_modules/stretto"), "junction");
  return folder;
}

const COMPILER_OPTIONS = {
  strict: true,
  noEmit: true,
  checkJs: true,
  module: "nodenext",
  target: "es2022",
  lib: ["esnext", "dom"],
  types: ["node"],
  allowImportingTsExtensions: true,
  verbatimModuleSyntax: true,
};

/** Checks snippets in one run of `tsc`. Returns its errors, each with the page and line that it comes from. */
export function typeErrors(t, snippets) {
  const folder = createProject(t);
  const origins = new Map();
  const files = ["prelude.d.ts"];
  write(join(folder, "prelude.d.ts"), readFileSync(new URL("prelude.d.ts", import.meta.url)));
  snippets.forEach(({ own, all }, index) => {
    for (const file of all) {
      origins.set(`${index}/${file.name}`, file);
      write(join(folder, `${index}/${file.name}`), file.code);
    }
    files.push(...own.map(({ name }) => `${index}/${name}`));
  });
  write(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions: COMPILER_OPTIONS, files }));

  const args = [join(ROOT, "node_modules/typescript/bin/tsc"), "--pretty", "false"];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: folder, encoding: "utf8" });
  if (status === 0) return [];
  const output = stdout.replace(/^(\S+)\((\d+),\d+\)/gm, (place, name, line) => {
    const origin = origins.get(name);
    return origin ? `${origin.path}:${origin.line + Number(line) - 1}` : place;
  });
  // With no output at all, this is still one error.
  return [...new Set(`${output}${stderr}`.trim().split(/\n(?! )/))];
}

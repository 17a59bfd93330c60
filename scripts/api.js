// `npm run api`: rewrites the snapshots in api/, one for each entry of the package.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import { fileURLToPath } from "node:url";
import { describeApi } from "./declarations.js";

const root = fileURLToPath(new URL("..", import.meta.url));

export const API_FOLDER = join(root, "api");

/** The package's entries, each as its public name and its declaration file. */
export function publicEntries() {
  const { name, exports } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  // comlink's files are imported by several paths. The first path to a declaration file names its entry.
  const entries = Object.entries(exports).filter(
    ([path, { types }], index, all) =>
      !path.endsWith(".json") && all.findIndex(([, one]) => one.types === types) === index,
  );
  return entries.map(([path, { types }]) => {
    const entry = posix.join(name, path);
    if (!types) throw new Error(`The entry ${entry} has no "types" in package.json.`);
    return [entry, join(root, types)];
  });
}

/** The snapshots of the built package, by file name. */
export function currentSnapshots() {
  return Object.fromEntries(
    publicEntries().map(([entry, file]) => {
      const heading = `// The public API of "${entry}". Written by \`npm run api\`.`;
      return [`${entry.replaceAll("/", "-")}.txt`, `${heading}\n\n${describeApi(file)}`];
    }),
  );
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const snapshots = currentSnapshots();
  rmSync(API_FOLDER, { recursive: true, force: true });
  mkdirSync(API_FOLDER);
  for (const [file, text] of Object.entries(snapshots)) {
    writeFileSync(join(API_FOLDER, file), text);
    console.log(`Wrote api/${file}`);
  }
}

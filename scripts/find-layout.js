// Searches for the order of declarations and the short names with which an app's bundle compresses best. It starts from
// the present ones.
import { readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { classOf, movableMembers, movableStatements, nameOf, ORDER_FILE } from "./arrange.js";
import { BROWSER_FOLDER, bundleRuntime, mainBundles } from "./bundle.js";
import { findClashes, LETTERS, NAMES_FILE, shortNames } from "./short-names.js";
import { parse } from "./syntax.js";

/** The top-level declarations of an app's bundle, with each variable as a statement of its own. */
const declarationsIn = (code) =>
  parse("app.js", code).program.body.flatMap(
    (node) => node.declarations?.map((one) => ({ ...node, ...one, id: undefined, declarations: [one] })) ?? node,
  );

/** Cuts a minified app into named pieces. `named` is the same app with its names left as they are. */
function piecesOf(minified, named) {
  const twins = declarationsIn(named);
  return declarationsIn(minified).map((node, index) => {
    const name = nameOf(twins[index]);
    const members = movableMembers(node);
    const textOf = ({ start, end }) => minified.slice(start, end);
    return {
      name,
      isVariable: !!node.declarations,
      text: members.reduceRight(
        (text, { start, end }) => text.slice(0, start - node.start) + text.slice(end - node.start),
        textOf(node),
      ),
      members: members.map((member, i) => ({
        name: `${name}.${nameOf(movableMembers(twins[index])[i])}`,
        text: textOf(member).replace(/;?$/, member.type === "MethodDefinition" ? "" : ";"),
      })),
      isClass: !!classOf(node),
    };
  });
}

/** The text of the pieces, as the minifier would join it. */
function join(pieces) {
  let code = "";
  let inVariables = false;
  for (const { isVariable, isClass, text, members } of pieces) {
    if (isVariable) code += inVariables ? "," : "var ";
    else if (inVariables) code += ";";
    code += isClass ? `${text.slice(0, -1)}${members.map((member) => member.text).join("")}}` : text;
    inVariables = isVariable;
  }
  return code;
}

/** Splits the pieces into runs: those of one bundle that may move, or one that may not. */
function runsOf(pieces) {
  const movable = mainBundles(BROWSER_FOLDER).map((path) =>
    movableStatements(parse(path, readFileSync(path, "utf8")).program).map(nameOf),
  );
  const runs = [];
  let previous = -1;
  for (const piece of pieces) {
    const bundle = movable.findIndex((names) => names.includes(piece.name));
    if (bundle < 0 || bundle !== previous) runs.push([]);
    runs.at(-1).push(piece);
    previous = bundle;
  }
  return runs;
}

const below = (count) => Math.floor(Math.random() * count);
const writeWords = (file, words) => writeFileSync(file, words.join(" ").replace(/(.{1,119})( +|$)/g, "$1\n"));

/** Moves a few neighbours in a list. Returns the function that undoes that. */
function movePieces(list) {
  const before = [...list];
  const taken = list.splice(below(list.length), 1 + below(1 + below(4)));
  list.splice(below(list.length + 1), 0, ...taken);
  return () => list.splice(0, list.length, ...before);
}

/** Gives a name another letter, by a swap if need be. Returns the function that undoes that, or nothing if it clashes. */
function rename(names, clashes, name) {
  const letter = LETTERS[below(1 + below(30))];
  const old = names[name];
  const holders = (one, short) => [...clashes.get(one)].filter((other) => names[other] === short && other !== name);
  const swapped = holders(name, letter);
  if (letter === old || swapped.some((other) => holders(other, old).length > 0)) return undefined;
  const assign = (mine, theirs) => {
    names[name] = mine;
    for (const other of swapped) names[other] = theirs;
  };
  assign(letter, old);
  return () => assign(old, letter);
}

/** How many bytes worse a change may typically be at first. More would undo what earlier searches found. */
const TOLERANCE = 0.4;

/** Simulated annealing: it tries one change at a time, and keeps a slightly worse one less and less often. */
export async function findLayout(bundleApp, steps = Number(process.env.STEPS ?? 100_000)) {
  const clashes = findClashes();
  const names = shortNames(clashes);
  const longNames = Object.keys(names);
  // Each name is built as a numbered gap, so that trying another letter needs no new build.
  await bundleRuntime(BROWSER_FOLDER, Object.fromEntries(longNames.map((name, index) => [name, `$_${index}_$`])));
  const fill = (text, nameAt) => text.replace(/\$_(\d+)_\$/g, (_, index) => nameAt(longNames[index]));
  const runs = runsOf(piecesOf(await bundleApp(true), await bundleApp(false)));
  const lists = [...runs, ...runs.flat().map(({ members }) => members)].filter(({ length }) => length > 1);
  const listByPiece = lists.flatMap((list) => list.map(() => list));
  let size = Infinity;
  for (let step = 0; step < steps; step++) {
    const undo = below(2)
      ? movePieces(listByPiece[below(listByPiece.length)])
      : rename(names, clashes, longNames[below(longNames.length)]);
    if (!undo) continue;
    const tried = gzipSync(fill(join(runs.flat()), (name) => names[name])).length;
    if (tried <= size - Math.log(Math.random()) * TOLERANCE * (1 - step / steps)) size = tried;
    else undo();
  }
  const order = runs.flat().flatMap((piece) => [piece, ...piece.members].map(({ name }) => name ?? ""));
  writeWords(
    ORDER_FILE,
    order.map((name) => fill(name, String)),
  );
  writeWords(
    NAMES_FILE,
    longNames.sort().map((name) => `${name}=${names[name]}`),
  );
  await bundleRuntime(BROWSER_FOLDER);
}

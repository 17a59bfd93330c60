// Searches for the order of declarations in which an app's bundle compresses best, starting from the present one.
import { readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { classOf, movableMembers, movableStatements, nameOf, ORDER_FILE } from "./arrange.js";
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
      text: members.reduce((text, member) => text.replace(textOf(member), ""), textOf(node)),
      members: members.map((member, i) => ({
        name: `${name}.${nameOf(movableMembers(twins[index])[i])}`,
        text: textOf(member),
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
function runsOf(pieces, bundles) {
  const movable = bundles.map((path) => movableStatements(parse(path, readFileSync(path, "utf8")).program).map(nameOf));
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

/** Simulated annealing: it moves a few neighbours at a time, and keeps a slightly worse order less and less often. */
export function findOrder(minified, named, bundles, steps = 60_000) {
  const runs = runsOf(piecesOf(minified, named), bundles);
  const lists = [...runs, ...runs.flat().map(({ members }) => members)].filter(({ length }) => length > 1);
  const listByPiece = lists.flatMap((list) => list.map(() => list));
  const below = (count) => Math.floor(Math.random() * count);
  let size = Infinity;
  for (let step = 0; step < steps; step++) {
    const list = listByPiece[below(listByPiece.length)];
    const before = [...list];
    const taken = list.splice(below(list.length), 1 + below(1 + below(4)));
    list.splice(below(list.length + 1), 0, ...taken);
    const tried = gzipSync(join(runs.flat())).length;
    if (tried <= size - Math.log(Math.random()) * (1 - step / steps)) size = tried;
    else list.splice(0, list.length, ...before);
  }
  const names = runs.flat().flatMap((piece) => [piece, ...piece.members].map(({ name }) => name ?? ""));
  writeFileSync(ORDER_FILE, names.join(" ").replace(/(.{1,119})( +|$)/g, "$1\n"));
}

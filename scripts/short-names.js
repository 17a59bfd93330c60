// Chooses a short name for each internal property name. Names that no object has together get the same one, so that
// one letter each is nearly enough, and the bundle compresses far better.
import { readdirSync, readFileSync } from "node:fs";
import { INTERNAL_NAMES } from "./internal-names.js";
import { parse, walk } from "./syntax.js";

/** By how often minified code has them. */
const LETTERS = [..."tesirnhoalcfudpgymbwAvkSOxETMBPIRCLNjDUWzFVqKGJHXYZQ"];
const SHORT_NAMES = [...LETTERS, ...LETTERS.flatMap((first) => LETTERS.map((second) => first + second))];

const membersOf = (node) =>
  ({
    ClassBody: node.body,
    TSInterfaceBody: node.body,
    TSTypeLiteral: node.members,
    ObjectExpression: node.properties,
  })[node.type];

/**
 * The sets of names that one object may have. The type checker sees to it that the class or literal which makes an
 * object declares every name that is read from it, with two exceptions. An optional member may be looked for on any
 * object. A spread or a subclass adds to names that are declared elsewhere. Those are kept apart from all others.
 */
export function namesTogether(sources, names) {
  const groups = [];
  for (const source of sources) {
    walk(parse("source.ts", source).program, (node, ancestors) => {
      const members = membersOf(node) ?? [];
      const own = members.map(({ key }) => key?.type === "Identifier" && key.name).filter((key) => names.includes(key));
      const isPartial = ancestors.at(-1)?.superClass || members.some(({ type }) => type === "SpreadElement");
      const open = own.filter(
        (name) => isPartial || members.some(({ key, optional }) => optional && key.name === name),
      );
      groups.push(own, ...open.flatMap((name) => names.map((other) => [name, other])));
    });
  }
  return groups.filter((group) => group.length > 1);
}

/** The short name for each name. The most used names choose first. */
export function chooseShortNames(sources, names) {
  const groups = namesTogether(sources, names);
  const text = sources.join("\n");
  const uses = new Map(names.map((name) => [name, text.split(new RegExp(`\\.${name}\\b`)).length]));
  const chosen = {};
  for (const name of names.toSorted((a, b) => uses.get(b) - uses.get(a))) {
    const taken = new Set(groups.flatMap((group) => (group.includes(name) ? group.map((other) => chosen[other]) : [])));
    chosen[name] = SHORT_NAMES.find((short) => !taken.has(short));
  }
  return chosen;
}

/** The short names for the bundle of `stretto`. */
export function shortNames() {
  const folders = ["codec", "transport", "link", "pool"].map((name) => new URL(`../src/${name}/`, import.meta.url));
  const sources = folders.flatMap((folder) =>
    readdirSync(folder)
      .sort()
      .map((file) => readFileSync(new URL(file, folder), "utf8")),
  );
  return chooseShortNames(sources, INTERNAL_NAMES);
}

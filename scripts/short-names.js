// Chooses a short name for each internal property name. Names that no object has together get the same one, so that
// one letter each is nearly enough, and the bundle compresses far better.
import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { INTERNAL_NAMES } from "./internal-names.js";
import { parse, walk } from "./syntax.js";

/** The names that the last search found best, as `name=short`. One that has come to clash is chosen anew. */
export const NAMES_FILE = new URL("short-names.txt", import.meta.url);

/** The source files whose `#private` names are shortened too. An app never gets hold of their objects. */
export const HIDDEN_SOURCE = /src[\\/](codec|transport|link|pool)[\\/](?!stream-reader)/;

/** Turns each `#name` into the plain `_name`. Nothing moves, so the source map holds. */
export function withPlainNames(source) {
  const characters = source.split("");
  walk(parse("source.ts", source).program, ({ type, start }) => {
    if (type === "PrivateIdentifier") characters[start] = "_";
  });
  return characters.join("");
}

/** Blanks the declaration of each field that starts as undefined, which it reads as anyway. Nothing moves. */
export function withoutIdleFields(source) {
  const characters = source.split("");
  walk(parse("source.ts", source).program, ({ type, value, start, end }) => {
    if (type === "PropertyDefinition" && (!value || value.name === "undefined")) characters.fill(" ", start, end);
  });
  return characters.join("");
}

/** By how often minified code has them. */
export const LETTERS = [..."tesirnhoalcfudpgymbwAvkSOxETMBPIRCLNjDUWzFVqKGJHXYZQ"];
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
function namesTogether(sources, names) {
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

/** For each name that the bundle of `stretto` shortens, the names that must not get the same short one. */
export function findClashes() {
  const folder = fileURLToPath(new URL("../src/", import.meta.url));
  const paths = readdirSync(folder, { recursive: true }).map((path) => folder + path);
  const sources = paths
    .filter((path) => /src.(codec|transport|link|pool).+ts$/.test(path))
    .sort()
    .map((path) => {
      const text = readFileSync(path, "utf8");
      return HIDDEN_SOURCE.test(path) ? withPlainNames(text) : text;
    });
  const privateNames = sources.join("").match(/(?<=\bthis\.)_\w+/g);
  const clashes = new Map([...INTERNAL_NAMES, ...privateNames].map((name) => [name, new Set()]));
  for (const group of namesTogether(sources, [...clashes.keys()])) {
    for (const name of group) for (const other of group) if (other !== name) clashes.get(name).add(other);
  }
  return clashes;
}

/** The short name for each name. */
export function shortNames(clashes = findClashes()) {
  const wanted = Object.fromEntries(
    readFileSync(NAMES_FILE, "utf8")
      .split(/\s+/)
      .map((pair) => pair.split("=")),
  );
  const chosen = {};
  for (const name of [...clashes.keys()].sort((a, b) => Object.hasOwn(wanted, b) - Object.hasOwn(wanted, a))) {
    const taken = new Set([...clashes.get(name)].map((other) => chosen[other]));
    chosen[name] = [wanted[name], ...SHORT_NAMES].find((short) => short && !taken.has(short));
  }
  return chosen;
}

// Puts a bundle's declarations in the order of order.txt, as a linker does with an order file. Like code then stands
// together, and an app's bundle compresses about 3% better. `npm run size -- --arrange` writes that file.
import { readFileSync, writeFileSync } from "node:fs";
import { decode, encode } from "@jridgewell/sourcemap-codec";
import { parse, walk } from "./syntax.js";

export const ORDER_FILE = new URL("order.txt", import.meta.url);

/** What a top-level statement or a class member declares. */
export const nameOf = (node) => (node.key ?? node.id ?? node.declarations?.[0].id)?.name;

/** The class that a top-level statement declares. */
export const classOf = (node) => [node, node.declarations?.[0].init].find((part) => part?.type.startsWith("Class"));

/** The parts of a declaration that may run as the file loads. */
function loadTimeParts(node) {
  const declared = classOf(node);
  if (!declared) return node.declarations?.map(({ init }) => init?.type !== "ArrowFunctionExpression" && init) ?? [];
  const { superClass, body } = declared;
  return [superClass, ...body.body.map((member) => (member.static ? member : member.computed && member.key))];
}

/** The top-level declarations that use no other one as the file loads, and so may come first in any order. */
export function movableStatements({ body }) {
  const declarations = body.filter((node) => /^(Function|Class|Variable)Declaration$/.test(node.type));
  const names = new Set(declarations.flatMap((node) => node.declarations?.map(({ id }) => id.name) ?? node.id.name));
  return declarations.filter((node) => {
    let usesOthers = !nameOf(node);
    for (const part of loadTimeParts(node).filter(Boolean)) {
      walk(part, ({ type, name }) => {
        usesOthers ||= type === "Identifier" && names.has(name);
      });
    }
    return !usesOthers;
  });
}

/** Whether a field's initial value may depend on another field's. */
function readsThis({ type, value }) {
  let reads = false;
  if (type === "PropertyDefinition" && value && value.type !== "ArrowFunctionExpression")
    walk(value, (node) => (reads ||= node.type === "ThisExpression"));
  return reads;
}

/** The members of a statement's class. Fields are set in order, so they stay if one of them reads another. */
export function movableMembers(node) {
  const members = classOf(node)?.body.body.filter(nameOf) ?? [];
  return members.some(readsThis) ? members.filter(({ type }) => type === "MethodDefinition") : members;
}

/** Turns each function at the top of a bundle into an arrow function, which minifies to less, unless it may need its
 * own `this`. No line moves. */
export const withArrows = (code) =>
  code.replace(
    /^(async )?function ([\w$]+)(\(.*\)) \{$([\s\S]*?)^\}$/gm,
    (whole, async = "", name, parameters, body) =>
      /\b(this|arguments)\b/.test(body) ? whole : `const    ${name}=${async}${parameters}=>{${body}};`,
  );

/** The numbers of a bundle's lines, in their new order. Each statement and member must have its lines to itself. */
export function arrangeLines(code, order) {
  const { program } = parse("bundle.js", code);
  const lineAt = (offset) => code.slice(0, offset).split("\n").length - 1;
  const range = (first, last) => Array.from({ length: last - first + 1 }, (_, i) => first + i);
  const linesOf = ({ start, end }) => range(lineAt(start), lineAt(end));
  const rank = (name) => (order.includes(name) ? order.indexOf(name) : order.length);
  const sorted = (nodes, prefix) => nodes.toSorted((a, b) => rank(prefix + nameOf(a)) - rank(prefix + nameOf(b)));
  const arrangeStatement = (node) => {
    const lines = linesOf(node);
    const moved = sorted(movableMembers(node), `${nameOf(node)}.`).flatMap(linesOf);
    return [...lines.slice(0, -1).filter((line) => !moved.includes(line)), ...moved, lines.at(-1)];
  };
  const imports = program.body.filter(({ type }) => type === "ImportDeclaration");
  const statements = new Set([...imports, ...sorted(movableStatements(program), ""), ...program.body]);
  return [...new Set([...[...statements].flatMap(arrangeStatement), ...range(0, lineAt(code.length))])];
}

/** Rewrites a bundle and its source map. `names` has the short name that each member goes by in it. `shrink` comes last. */
export function arrange(path, names, shrink = (text) => text) {
  const code = readFileSync(path, "utf8");
  const map = JSON.parse(readFileSync(`${path}.map`, "utf8"));
  const shorten = (member, name) => (Object.hasOwn(names, name) ? `.${names[name]}` : member);
  const order = arrangeLines(
    code,
    readFileSync(ORDER_FILE, "utf8")
      .replace(/\.(\w+)/g, shorten)
      .split(/\s+/),
  );
  const lines = code.split("\n");
  const mappings = decode(map.mappings);
  writeFileSync(path, shrink(order.map((line) => lines[line]).join("\n")));
  writeFileSync(`${path}.map`, JSON.stringify({ ...map, mappings: encode(order.map((line) => mappings[line] ?? [])) }));
}

// The direction of imports in src/, and what the runtime entries must do without.
import { posix } from "node:path";
import picomatch from "picomatch";
import { parse, specifierOf, walk } from "./syntax.js";

/** The source files of the package's entries. */
const PUBLIC_ENTRIES = ["index.ts", "shared/index.ts", "scheduler/index.ts", "compiler/index.ts"];

/**
 * Each folder or top file of src/, with the other layers that it may import. A `runtime` layer is shipped to users' pages;
 * one with `entries` may use the others only as a user can.
 */
const LAYERS = {
  core: { runtime: true, imports: [] },
  codec: { runtime: true, imports: ["core"] },
  "protocol.ts": { runtime: true, imports: [] },
  transport: { runtime: true, imports: ["core", "codec", "protocol.ts"] },
  shared: { runtime: true, imports: ["core"] },
  link: { runtime: true, imports: ["core", "codec", "protocol.ts", "transport", "shared"] },
  pool: { runtime: true, imports: ["core", "codec", "protocol.ts", "transport", "shared", "link"] },
  "index.ts": { runtime: true, imports: ["core", "codec", "transport", "link", "pool"] },
  comlink: { runtime: true, imports: ["index.ts"] },
  scheduler: { runtime: true, imports: ["core"] },
  compiler: { imports: ["core"] },
  lab: { entries: true, imports: [] },
  cli: { entries: true, imports: ["lab"] },
};

const layerOf = (path) => path.split("/")[0];

const targetOf = (path, specifier) => posix.join(posix.dirname(path), specifier);

/** The package that a specifier names. */
export const packageOf = (specifier) => specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");

function importFault(path, specifier, typeOnly, dependencies) {
  const name = layerOf(path);
  const layer = LAYERS[name];
  if (specifier.startsWith(".")) {
    const target = targetOf(path, specifier);
    const allowed = [name, ...layer.imports].includes(layerOf(target));
    return allowed || (layer.entries && PUBLIC_ENTRIES.includes(target))
      ? undefined
      : `${name} may not import ${target}`;
  }
  if (specifier.startsWith("node:") && (typeOnly || !layer.runtime)) return undefined;
  if (layer.runtime) return `the runtime may not import ${specifier}`;
  if (packageOf(specifier) === "stretto" && layer.entries) return undefined;
  return dependencies.includes(packageOf(specifier)) ? undefined : `${specifier} is not a dependency of the package`;
}

/** What a strict Content Security Policy, or `require()`, would refuse. */
function runtimeFault(node, ancestors) {
  if (node.type === "Identifier" && node.name === "eval") return "eval";
  const callee = node.callee?.property ?? node.callee;
  if (callee?.name === "Function") return "the Function constructor";
  const text = node.type === "TemplateElement" ? node.value.raw : node.value;
  if (callee?.name === "createObjectURL" || (typeof text === "string" && text.startsWith("blob:")))
    return "a blob: URL";
  if (node.type === "ImportExpression" && !specifierOf(node)) return "a computed import";
  const awaits = node.type === "AwaitExpression" || node.await === true || node.kind === "await using";
  return awaits && !ancestors.some(({ type }) => type.includes("Function")) ? "top-level await" : undefined;
}

/**
 * The packages that a file of src/ may import. Users get only the dependencies, so any other package is for files that
 * the manifest's `files` keep out of the tarball, or that scripts/libraries.js replaces: both reach users only as bundles.
 */
export function packagesFor(path, { files, dependencies, devDependencies }) {
  const isLeftOut = picomatch(files.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1)));
  const isBundled = path.startsWith("lab/libraries/") || isLeftOut(`dist/${path.replace(/\.ts$/, ".js")}`);
  return Object.keys({ ...dependencies, ...(isBundled && devDependencies) });
}

/** The rules that one file breaks. `path` is relative to src/, and `dependencies` are the packages that it may import. */
export function layerFaults(path, text, dependencies) {
  const layer = LAYERS[layerOf(path)];
  if (!layer) return [`src/${path}: belongs to no layer of scripts/layers.js`];
  const faults = [];
  walk(parse(path, text).program, (node, ancestors) => {
    const report = (fault) => faults.push(`src/${path}:${text.slice(0, node.start).split("\n").length}: ${fault}`);
    const specifier = specifierOf(node);
    const typeOnly = node.importKind === "type" || node.exportKind === "type" || node.type === "TSImportType";
    const badImport = specifier && importFault(path, specifier, typeOnly, dependencies);
    if (badImport) report(badImport);
    const banned = layer.runtime && runtimeFault(node, ancestors);
    if (banned) report(`the runtime may not use ${banned}`);
  });
  return faults;
}

function importsOf(path, text) {
  const targets = new Set();
  walk(parse(path, text).program, (node) => {
    const specifier = specifierOf(node);
    if (specifier?.startsWith(".")) targets.add(targetOf(path, specifier));
  });
  return targets;
}

/**
 * The circles of imports among the runtime's files, type imports included. `sources` has the text of each file, by its
 * path in src/. Of circles that share files it may list only some, but none only if there is none.
 */
export function importCircles(sources) {
  const circles = [];
  const finished = new Set();
  const visit = (path, trail) => {
    if (finished.has(path) || !(path in sources) || !LAYERS[layerOf(path)]?.runtime) return;
    if (trail.includes(path)) {
      circles.push([...trail.slice(trail.indexOf(path)), path].join(" -> "));
      return;
    }
    for (const target of importsOf(path, sources[path])) visit(target, [...trail, path]);
    finished.add(path);
  };
  for (const path of Object.keys(sources)) visit(path, []);
  return circles;
}

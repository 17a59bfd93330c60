import { isFunction, keyName, type Node, wrapped } from "../ast.ts";
import type { ModuleFormat } from "../parse.ts";
import type { Positions } from "../positions.ts";
import { type Code, js, quote } from "./code.ts";
import type { Names } from "./names.ts";

/** Compiled code has this in it, and so is never compiled again. */
export const COMPILED: RegExp = /__runtime[12](?: as|:) \$\d*\$rt\b/;

/** A callee's text is cut to this length. */
const MAX_TEXT = 60;

/** What a stack trace calls the function that a node is in. */
function callerOf(node: Node): string {
  let fn = node.parent;
  while (!isFunction(fn)) fn = fn.parent;
  const { id, key, left, computed, kind, parent } = wrapped(fn).parent;
  const target = fn.id ?? (kind === "constructor" ? parent.parent.id : (key ?? id ?? left?.property ?? left));
  return (target && !computed && keyName(target)) || "<anonymous>";
}

/**
 * What a compiled file starts with: its imports, and the tables and helpers that its functions share. All of it is
 * hoisted, since a cycle of imports can call a function before its file has run.
 */
export class Preamble {
  readonly #source: string;
  readonly #names: Names;
  readonly #positions: Positions;
  readonly #helpers: Code[] = [];
  readonly #callees = new Map<string, number>();
  readonly #sites: Array<[callee: string, caller: string, line: number, column: number]> = [];

  constructor(source: string, names: Names, positions: Positions) {
    this.#source = source;
    this.#names = names;
    this.#positions = positions;
  }

  /** Adds a function declaration. */
  add(helper: Code): void {
    this.#helpers.push(helper);
  }

  /** The code of a function that fails as a call of `callee` does when that is undefined. */
  missing(callee: Node): Code {
    const text = this.#textOf(callee);
    if (!this.#callees.has(text)) this.#callees.set(text, this.#callees.size);
    return js`${this.#names.local("missing")}(${this.#callees.get(text) as number})`;
  }

  /** The code for the place of a call, or of whatever else `callee` is the operand of, in development. */
  site(callee: Node): Code {
    const [line, column] = this.#positions.locate((callee.property ?? callee).start);
    const index = this.#sites.push([this.#textOf(callee), callerOf(callee), line + 1, column + 1]) - 1;
    return js`${this.#names.local("site")}(${index})`;
  }

  /** Call this once all functions have been printed. */
  print(format: ModuleFormat, specifier: string, filename: string): Code {
    const names = this.#names;
    const imported = ["machine", "runtime", "join", "enter", "save", "resume", "invoke"] as const;
    const imports = [...imported, ...(this.#sites.length > 0 ? (["development"] as const) : [])]
      .map((name) => `__${name}2${format === "module" ? " as" : ":"} ${names[name]}`)
      .join(", ");
    const texts = quote([...this.#callees.keys()].join("\n"));
    const sites = names.local("sites");
    const makeSites = js`${names.development}.sites(${quote(filename)}, ${JSON.stringify(this.#sites)})`;
    return [
      format === "module"
        ? `import { ${imports} } from ${quote(specifier)}; `
        : `const { ${imports} } = require(${quote(specifier)}); `,
      this.#callees.size > 0
        ? js`function ${names.local("missing")}(i) { return ${names.runtime}.missing(${texts}.split("\\n")[i]); } `
        : "",
      this.#sites.length > 0
        ? js`var ${sites}; function ${names.local("site")}(i) { return (${sites} ??= ${makeSites})[i]; } `
        : "",
      this.#helpers,
    ];
  }

  #textOf({ start, end }: Node): string {
    return this.#source.slice(start, Math.min(end, start + MAX_TEXT)).replace(/\s+/g, " ");
  }
}

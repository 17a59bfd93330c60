import { childrenOf, type Node, statementsOf } from "../ast.ts";
import type { Code } from "./code.ts";

const ENDS_IN_SEMICOLON =
  /^(Expression|Return|Throw|DoWhile)Statement$|^(PropertyDefinition|AccessorProperty|VariableDeclaration|ExportDefaultDeclaration|TSExportAssignment)$/;

function isSpan(code: Code): boolean {
  return typeof code === "object" && "start" in code;
}

/** Prints the source as it is, but for the nodes that have been given other code. So types and comments stay. */
export class Printer {
  readonly #source: string;
  readonly #replacements = new Map<Node, () => Code>();
  readonly #wrappers = new Map<Node, (code: Code) => Code>();
  readonly #prologues = new Map<Node, Code[]>();

  constructor(source: string) {
    this.#source = source;
  }

  /** Gives a node other code. `inner` prints it as it would have been printed. */
  replace(node: Node, make: (inner: () => Code) => Code): void {
    const earlier = this.#replacements.get(node);
    const inner = earlier ?? ((): Code => this.splice(node));
    this.#replacements.set(node, () => make(inner));
  }

  /** Puts code around a node, whatever it is replaced with, now or later. */
  wrap(node: Node, make: (code: Code) => Code): void {
    this.#wrappers.set(node, make);
  }

  isReplaced(node: Node): boolean {
    return this.#replacements.has(node);
  }

  /** Adds statements at the start of a block or program, after its directives. */
  prepend(block: Node, code: Code): void {
    const prologue = this.#prologues.get(block);
    if (prologue) prologue.push(code);
    else {
      this.#prologues.set(block, [code]);
      this.replace(block, () => {
        const first = statementsOf(block).find(({ directive }) => typeof directive !== "string");
        // Decorators come before the `export` that they belong to.
        const start = Math.min(first?.start ?? block.end, ...(first ? childrenOf(first).flatMap(decoratorStarts) : []));
        const separator = first === statementsOf(block)[0] ? "" : ";";
        return [
          this.splice(block, block.start, start),
          separator,
          this.prologueOf(block),
          this.splice(block, start, block.end),
        ];
      });
    }
  }

  /** What `prepend` has added to a block, for whoever prints its statements one by one. */
  prologueOf(block: Node): Code {
    return this.#prologues.get(block) ?? "";
  }

  print(node: Node): Code {
    const own = this.#replacements.get(node)?.() ?? this.splice(node);
    const code = this.#wrappers.get(node)?.(own) ?? own;
    const named = node.type === "AssignmentPattern" ? node.left : node;
    if (!node.parent?.shorthand || !this.#replacements.has(named)) return code;
    return [named.name === "__proto__" ? '["__proto__"]' : named.name, ": ", code];
  }

  /** Prints the node's own text, and its children as they are to be printed. */
  splice(node: Node, start: number = node.start, end: number = node.end): Code {
    const parts: Code[] = [];
    let at = start;
    for (const child of childrenOf(node)) {
      if (child.start < at || child.end > end) continue;
      const code = this.print(child);
      if (isSpan(code) && !this.#replacements.has(child)) continue;
      const spaced = node.type.startsWith("JSX") ? code : [this.#gap(child.start - 1), code, this.#gap(child.end)];
      parts.push({ start: at, end: child.start }, spaced);
      at = child.end;
    }
    if (parts.length === 0) return { start, end };
    parts.push({ start: at, end });
    return start === node.start && end === node.end ? this.#terminate(node, parts) : parts;
  }

  /** Keeps new code from running into a keyword that the old code touched, as in `return(f)()in x`. */
  #gap(offset: number): string {
    return /[a-z]/.test(this.#source[offset] ?? "") ? " " : "";
  }

  /** New code may begin or end with a parenthesis, where the source relied on a semicolon being inserted. */
  #terminate(node: Node, parts: Code[]): Code {
    if (!ENDS_IN_SEMICOLON.test(node.type) || node.parent.init === node || node.parent.left === node) return parts;
    // TypeScript looks for a statement that is nothing but `super()`, to set the fields after it.
    const lead = node.type === "ExpressionStatement" && node.expression.callee?.type !== "Super" ? "0, " : "";
    return [lead, parts, this.#source[node.end - 1] === ";" ? "" : ";"];
  }

  /** A pattern without its type. */
  bare(pattern: Node): Code {
    if (pattern.type === "Identifier" && this.#replacements.has(pattern)) return this.print(pattern);
    if (pattern.type === "Identifier") return { start: pattern.start, end: this.#nameEnd(pattern) };
    return this.splice(pattern, pattern.start, pattern.typeAnnotation?.start ?? pattern.end);
  }

  #nameEnd({ start, end }: Node): number {
    const length = this.#source.slice(start, end).search(/[\s:?!/]/);
    return length < 0 ? end : start + length;
  }
}

function decoratorStarts({ decorators = [] }: Node): number[] {
  return decorators.map(({ start }) => start);
}

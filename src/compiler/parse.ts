import { type ParseResult, parseSync } from "oxc-parser";
import { linkParents, type Node } from "./ast.ts";
import type { Positions } from "./positions.ts";

/** How a file imports. */
export type ModuleFormat = "module" | "commonjs";

/** A parsed file. */
export interface Parsed {
  readonly program: Node;
  readonly comments: ReadonlyArray<{ start: number; end: number; value: string }>;
  /** The format that it was given, or that its name or syntax proves. */
  readonly format: ModuleFormat | undefined;
  readonly isTypeScript: boolean;
}

/** Parses a file by its extension. Throws a `SyntaxError` with a code frame. */
export function parse(
  source: string,
  filename: string,
  format: ModuleFormat | undefined,
  positions: Positions,
): Parsed {
  const [, kind, extension] = /\.([cm]?)([jt]sx?)(?:[?#].*)?$/.exec(filename) ?? [];
  const known = format ?? ({ c: "commonjs", m: "module" } as const)[kind];
  const lang = extension === "ts" || extension === "tsx" ? extension : "jsx";
  const attempt = (sourceType: ModuleFormat): ParseResult =>
    parseSync(filename, source, { lang, sourceType, preserveParens: false, showSemanticErrors: true });

  let result = attempt(known ?? "module");
  let found = known ?? (result.module.hasModuleSyntax ? "module" : undefined);
  // Try the other format if the format is unknown. Do so too for TypeScript that is CommonJS, since that may be written
  // with `import` and `export`.
  if (result.errors.length > 0 && (!found || (found === "commonjs" && lang !== "jsx"))) {
    const other = attempt(found ? "module" : "commonjs");
    if (other.errors.length === 0) [result, found] = [other, "commonjs"];
  }
  // The parser refuses a `var` that has the name of an async function, which the language allows at the top of a
  // function.
  const isAsyncFunction = ({ start }: { start: number }): boolean =>
    /async\s+function\s*\*?\s*$/.test(source.slice(Math.max(0, start - 40), start));
  const error = result.errors.find(
    ({ message, labels }) => !(message.endsWith("already been declared") && labels.some(isAsyncFunction)),
  );
  if (error) {
    const offset = error.labels.at(-1)?.start ?? 0;
    const [line, column] = positions.locate(offset);
    const message = `${filename}:${line + 1}:${column + 1}: ${error.message}\n\n${positions.frame(offset)}`;
    throw Object.assign(new SyntaxError(message), { filename, line: line + 1, column: column + 1 });
  }
  const program = result.program as unknown as Node;
  linkParents(program);
  return { program, comments: result.comments, format: found, isTypeScript: lang !== "jsx" };
}

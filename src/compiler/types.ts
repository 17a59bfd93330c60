import { check, checkOptions, ofType, oneOf } from "../core/options.ts";

/** The options of `transform`. */
export interface TransformOptions {
  /** Names the file in errors and the source map. Its extension decides whether it is TypeScript. */
  readonly filename: string;
  /** Marks every function in the file. */
  readonly all?: boolean | undefined;
  /** Whether to `import` or `require` the runtime. By default the file's name and contents decide. */
  readonly format?: "module" | "commonjs" | undefined;
  /** What compiled code imports its runtime from. The default is `"stretto/scheduler"`. */
  readonly runtime?: string | undefined;
  /** Times and traces calls, so that an overrun names its culprit and a stack shows suspended callers. It is slower. */
  readonly development?: boolean | undefined;
}

/** A marked function that must run atomically, or a mark that marks nothing. */
export interface TransformWarning {
  /** The `filename` that `transform` was given. */
  readonly filename: string;
  /** From 1. */
  readonly line: number;
  /** From 1. */
  readonly column: number;
  /** Why the mark has no effect. */
  readonly reason: string;
  /** All this in one line. */
  readonly message: string;
}

/** A source map, in version 3 of the format. */
export interface SourceMap {
  /** Always 3. */
  version: number;
  /** The name of the one source file. */
  sources: string[];
  /** That file's text. */
  sourcesContent: string[];
  /** Empty: positions are mapped, names are not. */
  names: string[];
  /** The encoded positions. */
  mappings: string;
}

/** What `transform` gives. */
export interface TransformResult {
  /** The compiled source. Types and JSX stay as written. */
  readonly code: string;
  /** Null if `code` is the source, untouched. */
  readonly map: SourceMap | null;
  /**
   * One for each function that has a mark of its own, yet must run atomically, and for each mark that is out of place.
   */
  readonly warnings: TransformWarning[];
}

/** Throws `BAD_OPTION` for bad arguments of `transform`. */
export function checkInput(source: string, options: TransformOptions): void {
  const aString = ofType("string");
  check("The source", source, aString);
  checkOptions(options, {
    filename: aString,
    all: ofType("boolean"),
    format: oneOf("module", "commonjs"),
    runtime: aString,
    development: ofType("boolean"),
  });
  check("filename", options.filename, aString);
}

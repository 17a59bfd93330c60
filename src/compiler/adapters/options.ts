import { checkOptions, ofType, type Rule } from "../../core/options.ts";

/** Globs, absolute or from the working directory, or expressions that are tested on the absolute path. */
export type FilePattern = string | RegExp | ReadonlyArray<string | RegExp>;

/** The options of every bundler's plugin. */
export interface PluginOptions {
  /** The names of npm packages in which every function counts as marked. Their dependencies are not included. */
  readonly packages?: readonly string[] | undefined;
  /** The only files in which marks are looked for, besides `packages`. By default all are, in node_modules too. */
  readonly include?: FilePattern | undefined;
  /** Files that are never compiled, even in `packages`. */
  readonly exclude?: FilePattern | undefined;
  /**
   * Has overruns name their culprits, and stacks show suspended callers. It is slower. Vite's dev server turns it on.
   */
  readonly development?: boolean | undefined;
}

const PACKAGE_NAME = /^(@[\w.~-]+\/)?[\w~-][\w.~-]*$/;

const isPackage = (name: unknown): boolean => typeof name === "string" && PACKAGE_NAME.test(name) && name !== "stretto";

const PACKAGES: Rule = [
  'a list of package names, such as ["pako", "@scope/name"], with no paths and without stretto itself',
  (value) => Array.isArray(value) && value.every(isPackage),
];

const PATTERN: Rule = [
  "a glob, a regular expression, or a list of them",
  (value) => [value].flat().every((one) => (typeof one === "string" && one !== "") || one instanceof RegExp),
];

/** Throws `BAD_OPTION` for an option that is unknown or wrong. `more` has the rules of one plugin's own options. */
export function checkPluginOptions(options: PluginOptions, more: Record<string, Rule> = {}): void {
  checkOptions(options, {
    packages: PACKAGES,
    include: PATTERN,
    exclude: PATTERN,
    development: ofType("boolean"),
    ...more,
  });
}

/** A text that is the same for the same options, to key a cache with. */
export function textOf({ packages, include, exclude, development }: PluginOptions): string {
  return [packages, include, exclude, development].join(";");
}

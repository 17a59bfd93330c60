import { isUtf8 } from "node:buffer";
import * as fs from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { parseArgs } from "node:util";
import { type TransformOptions, transform } from "../compiler/index.ts";

const HELP = `Usage: stretto compile IN --out OUT [--all] [--development] [--format module|commonjs]

Makes the marked functions of a file or a folder preemptible. A compiled file gets
a source map beside it, and other files are copied. Types and JSX stay as written.
Folders named node_modules or .git inside IN are left out.

  -o, --out OUT  the file or folder to write; it may not be IN, or inside it
  --all          treat every function as marked
  --development  name what blocks, and show suspended callers in stacks; slower
  --format NAME  import or require the runtime (default: as each file suggests)
  -h, --help     show this

Exit code: 0 if all was written; 1 if a file has an error, and then nothing is written;
2 for bad arguments, or a file that cannot be read or written.`;

const SCRIPT = /(?<!\.d)\.(?:[cm]?[jt]s|[jt]sx)$/;
const LEFT_OUT = ["node_modules", ".git"];

type Settings = Pick<TransformOptions, "all" | "development" | "format">;

/** A file to write: a copy of `from`, or `text`. */
interface Output {
  from: string;
  to: string;
  text?: string;
}

class UsageError extends Error {}

/** The same for all names of one file, through links of either kind. */
function identityOf(path: string): string | undefined {
  const stats = fs.statSync(path, { bigint: true, throwIfNoEntry: false });
  return stats && `${stats.dev}:${stats.ino}`;
}

function isWithin(path: string, folder: string): boolean {
  return identityOf(path) === identityOf(folder) || (dirname(path) !== path && isWithin(dirname(path), folder));
}

function listCopies(from: string, to: string, ancestors: (string | undefined)[] = []): Output[] {
  const stats = fs.statSync(from);
  if (stats.isFile()) return [{ from, to }];
  if (!stats.isDirectory()) throw new UsageError(`${from} is neither a file nor a folder.`);
  const identity = identityOf(from);
  if (ancestors.includes(identity)) throw new UsageError(`${from} is a link to a folder that holds it.`);
  return fs
    .readdirSync(from)
    .filter((name) => !LEFT_OUT.includes(name))
    .flatMap((name) => listCopies(join(from, name), join(to, name), [...ancestors, identity]));
}

function planCopies(input: string, out: string): Output[] {
  if (!fs.existsSync(input)) throw new UsageError(`There is no file or folder ${input}.`);
  const outIsFolder = fs.statSync(out, { throwIfNoEntry: false })?.isDirectory();
  if (!fs.statSync(input).isDirectory()) {
    return listCopies(input, outIsFolder || /[\\/]$/.test(out) ? join(out, basename(input)) : out);
  }
  if (outIsFolder === false) throw new UsageError(`${out} is a file, but a folder needs a folder to go to.`);
  if (isWithin(resolve(out), input)) throw new UsageError(`--out must be outside ${input}, so as to keep the input.`);
  return listCopies(input, out);
}

/** A path as a source map spells it, which is as a URL. */
function toUrl(path: string): string {
  return isAbsolute(path) ? `file:///${path}` : path.split(sep).map(encodeURIComponent).join("/");
}

/** Gives a file's code and map, or nothing if a copy will do. */
function compileFile({ from, to }: Output, settings: Settings): Output[] {
  const bytes = fs.readFileSync(from);
  const notUtf8 = new SyntaxError(`${from} is not in UTF-8. Save it as UTF-8.`);
  // UTF-16 and UTF-32 hide a mark among zero bytes.
  if (!bytes.includes("preempt") && Buffer.from(bytes.filter(Boolean)).includes("preempt")) throw notUtf8;
  const { code, map, warnings } = transform(new TextDecoder().decode(bytes), { ...settings, filename: from });
  for (const { message } of warnings) console.error(message);
  if (!map) return [];
  if (!isUtf8(bytes)) throw notUtf8;
  const sources = [toUrl(relative(dirname(to), from))];
  return [
    { from, to, text: `${code}\n//# sourceMappingURL=${toUrl(basename(to))}.map\n` },
    { from, to: `${to}.map`, text: JSON.stringify({ ...map, file: basename(to), sources }) },
  ];
}

function write(outputs: Output[], inputs: Output[]): void {
  const kept = new Set(inputs.map(({ from }) => identityOf(from)));
  const clash = outputs.find(({ to }) => kept.has(identityOf(to)));
  if (clash) throw new UsageError(`Writing ${clash.to} would overwrite the input. Choose another --out.`);
  for (const { from, to, text } of outputs) {
    fs.mkdirSync(dirname(to), { recursive: true });
    fs.writeFileSync(to, text ?? fs.readFileSync(from), { mode: fs.statSync(from).mode | fs.constants.S_IWUSR });
  }
}

function compile(args: string[]): number {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      out: { type: "string", short: "o" },
      all: { type: "boolean" },
      development: { type: "boolean" },
      format: { type: "string" },
      help: { type: "boolean", short: "h" },
    },
  });
  const { out, all, development, format, help } = values;
  if (help) {
    console.log(HELP);
    return 0;
  }
  if (positionals.length !== 1 || !out) throw new UsageError(`Name one file or folder, and --out.\n\n${HELP}`);
  if (format !== undefined && format !== "module" && format !== "commonjs") {
    throw new UsageError(`--format must be module or commonjs, not "${format}".`);
  }

  const copies = planCopies(positionals[0], out);
  const outputs = new Map(copies.map((copy) => [copy.to, copy]));
  let compiled = 0;
  let failed = 0;
  for (const copy of copies.filter(({ from }) => SCRIPT.test(from))) {
    try {
      const made = compileFile(copy, { all, development, format });
      for (const output of made) outputs.set(output.to, output);
      if (made.length > 0) compiled++;
    } catch (error) {
      if (!(error instanceof SyntaxError || error instanceof RangeError)) throw error;
      console.error(`${error.message}\n`);
      failed++;
    }
  }
  if (failed > 0) {
    console.error(`stretto compile: ${failed} of ${copies.length} failed, so nothing was written.`);
    return 1;
  }
  write([...outputs.values()], copies);
  console.log(`Wrote ${out}: ${compiled} compiled, ${copies.length - compiled} copied.`);
  if (compiled === 0) console.error('Nothing was compiled. Mark a function with "use preempt", or pass --all.');
  return 0;
}

/** `stretto compile`. */
export async function run(args: string[]): Promise<number> {
  try {
    return compile(args);
  } catch (error) {
    // Bad arguments and failures of the file system carry a code; anything else is a fault of ours.
    if (!(error instanceof UsageError) && !(error as { code?: string }).code) throw error;
    console.error(`stretto compile: ${(error as Error).message}`);
    return 2;
  }
}

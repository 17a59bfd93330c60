import { Papa } from "../libraries/papaparse.ts";
import { CSV_HEADER } from "../results/format.ts";

/** The columns of a result file, in the order in which rows are handed on. */
export const COLUMNS = CSV_HEADER.split(";");

/** How one file spells its table. */
export interface Dialect {
  separator: string;
  /** For each cell of a line, its index in {@link COLUMNS}, or -1 for a column that is not ours. */
  columns: number[];
  /** Absent where no number shows it. */
  decimal?: "." | ",";
}

const SEPARATORS = [";", ",", "\t", "|"];

const letters = (text: string): string => text.toLowerCase().replace(/\(ms\)|\[ms\]|[^a-z]/g, "");
const COLUMN_NAMES = COLUMNS.map(letters);

/** The cells of each line of `text`, without their quotes. */
export function splitCells(text: string, separator: string): string[][] {
  // A quote counts only at the very start of a cell, so spaces between a separator and a quote must go.
  const tight = text.includes(' "') ? text.replace(/(?<! ) +"/g, '"') : text;
  return Papa.parse<string[]>(tight, { delimiter: separator, newline: "\n" }).data;
}

/** The dialect that `line` announces, or `undefined` if it is no header. Throws for a header with a fault. */
export function readHeader(line: string, lineNumber: number): Dialect | undefined {
  // Every header has one of these words, so rows are spared the work below.
  if (!/worker|roundtrip/i.test(line)) return undefined;
  for (const separator of SEPARATORS) {
    const columns = splitCells(line, separator)[0].map((cell) => COLUMN_NAMES.indexOf(letters(cell)));
    if (columns.filter((column) => column >= 0).length < 3) continue;
    for (const [index, name] of COLUMNS.entries()) {
      const count = columns.filter((column) => column === index).length;
      if (count === 1) continue;
      throw new Error(`line ${lineNumber}: the header has ${count === 0 ? `no column "${name}"` : `"${name}" twice`}`);
    }
    return { separator, columns };
  }
  return undefined;
}

/** A number such as 1,234, whose mark could be a decimal one or could group thousands. */
const AMBIGUOUS = /^[-+]?[1-9]\d{0,2}[.,]\d{3}$/;

/** The decimal mark of a number, if it has one that leaves no doubt. */
export function decimalMark(cell: string): Dialect["decimal"] {
  const marks = cell.replace(/[^.,]/g, "");
  const last = marks.at(-1) as Dialect["decimal"];
  const isSure = last && marks.indexOf(last) === marks.length - 1 && /\d/.test(cell) && !AMBIGUOUS.test(cell.trim());
  return isSure ? last : undefined;
}

const SPELLINGS = {
  ".": /^[-+]?([1-9]\d{0,2}([,'’\s]\d{3})+|\d*)(\.\d*)?(e[-+]?\d+)?$/i,
  ",": /^[-+]?([1-9]\d{0,2}([.'’\s]\d{3})+|\d*)(,\d*)?(e[-+]?\d+)?$/i,
};

/** The number in a cell. Throws, saying why, if there is none or it could be read in two ways. */
export function readNumber(cell: string, decimal: Dialect["decimal"]): number {
  // Nearly every cell is of this form.
  if (decimal !== "," && /^-?\d{1,99}(\.\d+)?$/.test(cell)) return Number(cell);
  const text = cell.replace("\u2212", "-").replace(/^'/, "");
  if (!decimal && AMBIGUOUS.test(text) && text.includes(",")) {
    throw new Error(`"${cell}" could have a decimal comma or a thousands separator; save the file with decimal points`);
  }
  const mark = decimal ?? decimalMark(text) ?? ".";
  if (SPELLINGS[mark].test(text) && /\d/.test(text)) {
    const value = Number(text.replace(mark === "." ? /[,'’\s]/g : /[.'’\s]/g, "").replace(",", "."));
    if (Number.isFinite(value)) return value;
  } else if (/\d/.test(text) && SPELLINGS[mark === "." ? "," : "."].test(text)) {
    throw new Error(`"${cell}" does not use the decimal ${mark === "." ? "point" : "comma"} of the rest of the file`);
  }
  throw new Error(cell === "" ? "the cell is empty" : `"${cell.slice(0, 40)}" is not a number`);
}

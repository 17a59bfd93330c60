import { decoderFor } from "../payloads/decoder.ts";
import { CSV_HEADER } from "../results/format.ts";
import { COLUMNS, type Dialect, decimalMark, readHeader, readNumber, splitCells } from "./dialect.ts";

/** Rows travel in flat arrays, with this many numbers to a row. */
export const WIDTH = COLUMNS.length;

/** The place of each number in a row. One-way times that the file leaves empty are NaN. */
export const [REPEAT, WORKER, RUN, ROUNDTRIP, TO, FROM] = [0, 1, 2, 3, 4, 5];

/** The longest line, and the least text in a batch of lines. */
const BATCH_LENGTH = 65_536;
const MAX_TITLE_LINES = 100;
const NO_HEADER = `it has no header "${CSV_HEADER}"`;

type Pieces = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** The lines of a file, in batches. A line that is too long is handed on unfinished, to be refused. */
async function* linesOf(pieces: Pieces): AsyncIterable<string[]> {
  let decoder: TextDecoder | undefined;
  let text = "";
  for await (const piece of pieces) {
    decoder ??= decoderFor(piece);
    text += decoder.decode(piece, { stream: true });
    if (text.length < BATCH_LENGTH) continue;
    // A final CR waits for the next piece, which may start with its LF.
    const lines = text.split(/\r\n|\r(?!$)|\n/);
    text = lines[lines.length - 1].length > BATCH_LENGTH ? "" : (lines.pop() as string);
    yield lines;
  }
  yield (text + (decoder?.decode() ?? "")).split(/\r\n?|\n/);
}

/** Whether a line is a comment, or holds only separators or the mark that ends a DOS file. */
function isBlank(line: string): boolean {
  return line.startsWith("#") || /^[\s;,|"]*$/.test(line.replace("\x1a", ""));
}

function checkCellCount(cells: string[], { columns, separator }: Dialect): void {
  const needed = columns.findLastIndex((column) => column >= 0) + 1;
  if (cells.length < needed) {
    const hint = /^\s*[-\d]/.test(cells[0]) ? "is the file cut off?" : `"${cells[0].slice(0, 40)}" starts no row`;
    throw new Error(`it has ${cells.length} of the ${needed} cells; ${hint}`);
  }
  if (cells.slice(columns.length).some((cell) => cell.trim())) {
    const hint = separator === "," ? "; decimal commas need quotes or another separator" : "";
    throw new Error(`it has ${cells.length} cells, and the header has ${columns.length}${hint}`);
  }
}

function readCell(cell: string, column: number, { decimal }: Dialect): number {
  try {
    const value = column >= TO && cell === "" ? Number.NaN : readNumber(cell, decimal);
    if (column >= ROUNDTRIP || (Number.isInteger(value) && value >= 0)) return value;
    throw new Error(`"${cell}" is not a whole number from 0 up`);
  } catch (cause) {
    throw new Error(`in "${COLUMNS[column]}", ${(cause as Error).message}`, { cause });
  }
}

/** The numbers of the lines under one header. The first of them is line `firstLine` of the file. */
function readBody(lines: string[], firstLine: number, dialect: Dialect): Float64Array {
  const { columns, separator } = dialect;
  const kept = lines.map((line) => (isBlank(line) ? "" : line));
  const table = splitCells(kept.join("\n"), separator);
  dialect.decimal ??= table
    .flatMap((cells) => cells.filter((_, cell) => columns[cell] >= ROUNDTRIP))
    .map(decimalMark)
    .find(Boolean);
  const rows = new Float64Array(table.length * WIDTH);
  let filled = 0;
  for (const [index, cells] of table.entries()) {
    if (kept[index] === "") continue;
    try {
      // A quote that runs past the end of its line joins lines into one row.
      if (table.length < lines.length && cells.join().includes("\n")) throw new Error("a quote is not closed");
      if (cells.length !== columns.length) checkCellCount(cells, dialect);
      for (let cell = 0; cell < columns.length; cell++) {
        if (columns[cell] >= 0) rows[filled + columns[cell]] = readCell(cells[cell].trim(), columns[cell], dialect);
      }
    } catch (cause) {
      throw new Error(`line ${firstLine + index}: ${(cause as Error).message}`, { cause });
    }
    filled += WIDTH;
  }
  return rows.subarray(0, filled);
}

/**
 * The rows of a result file, in batches of {@link WIDTH} numbers a row. Title lines may come before the header, and a
 * new header at any line. Throws, naming the line and the cause, at the first thing that it cannot read for certain.
 */
export async function* readRows(pieces: Pieces): AsyncIterable<Float64Array> {
  let dialect: Dialect | undefined;
  let lineNumber = 0;
  let isEmpty = true;
  for await (const lines of linesOf(pieces)) {
    let body: string[] = [];
    for (const line of lines) {
      lineNumber++;
      if (!dialect && line.includes("\0")) throw new Error("it is a workbook, or not UTF-8; save it as CSV in UTF-8");
      if (line.length > BATCH_LENGTH) throw new Error(`line ${lineNumber} is longer than 64 KiB`);
      const header = line.startsWith("#") ? undefined : readHeader(line, lineNumber);
      if (header) {
        if (dialect) yield readBody(body, lineNumber - body.length, dialect);
        [dialect, body] = [header, []];
      } else if (dialect) {
        body.push(line);
      } else if (!isBlank(line)) {
        if (lineNumber > MAX_TITLE_LINES) throw new Error(NO_HEADER);
        isEmpty = false;
      }
    }
    if (dialect) yield readBody(body, lineNumber + 1 - body.length, dialect);
  }
  if (!dialect) throw new Error(isEmpty ? "it is empty" : NO_HEADER);
}

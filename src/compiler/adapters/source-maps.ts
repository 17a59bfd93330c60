import { SourceMap as MapReader, type SourceMapPayload, type SourceMapping } from "node:module";
import { decode, encode, type SourceMapSegment } from "@jridgewell/sourcemap-codec";
import type { SourceMap } from "../types.ts";

/** Joins the compiler's map to the map that its input came with, so that it leads to the first source. */
export function chainMaps(own: SourceMap, earlier: SourceMap): SourceMap {
  const reader = new MapReader(earlier as SourceMapPayload);
  const follow = ([column, , line = 0, sourceColumn = 0]: SourceMapSegment): SourceMapSegment => {
    const found = reader.findEntry(line, sourceColumn) as SourceMapping;
    const source = earlier.sources?.indexOf(found.originalSource) ?? -1;
    // Where a line has no mapping, the reader gives the last one of a line before.
    const isMapped = source >= 0 && found.generatedLine === line;
    return isMapped ? [column, source, found.originalLine, found.originalColumn] : [column];
  };
  const lines = decode(own.mappings).map((line) => line.map((one) => (one.length === 1 ? one : follow(one))));
  return { ...earlier, names: [], mappings: encode(lines) };
}

import { Random } from "../../src/lab/statistics/index.ts";
import type { Work } from "../../src/lab/suites/preemption/slowdown.ts";
import { list } from "../list.ts";

const SYLLABLES = "an be cor di el fa gu ha in jo ka lu me no or pi qua re sto ti un vi wo zy".split(" ");
const VOCABULARY = 2000;

/** Seeded inputs for packages.js, each for some tens of milliseconds. */
export function packageWorks(seed: number): Work[] {
  const random = new Random(seed);
  const words = list(VOCABULARY, () => list(3, () => SYLLABLES[random.below(SYLLABLES.length)]).join(""));
  // As in real text, a few words are common and most are rare.
  const word = (): string => words[Math.floor(VOCABULARY ** random.float()) - 1];
  const line = (length = 8): string => list(length, word).join(" ");
  const bytes = (lines: number): Uint8Array => new TextEncoder().encode(list(lines, () => line()).join("\n"));
  const declaration = (index: number): string => `
    /** ${line()} */
    function ${word()}${index}(list, { limit = ${index} } = {}) {
      const found = list.filter((item) => item.${word()} > limit && /^${word()}/.test(item.name));
      for (let i = 0; i < found.length; i++) {
        if (found[i].${word()}) found[i] = { ...found[i], text: \`${line(2)} \${i * 2.5}\` };
        else throw new Error("${line(4)}");
      }
      return found;
    }`;
  const before = list(22_000, () => line());
  const after = before.map((text) => (random.below(10) === 0 ? line() : text));
  const records = list(5000, () => ({ title: line(5), author: line(2) }));
  return [
    { name: "pako", entry: "compress", args: [bytes(6000)] },
    { name: "acorn", entry: "parseProgram", args: [list(800, declaration).join("\n")] },
    { name: "aes-js", entry: "encrypt", args: [list(32, () => random.below(256)), bytes(10_000)] },
    { name: "diff", entry: "compareTexts", args: [before.join("\n"), after.join("\n")] },
    { name: "fuse.js", entry: "search", args: [records, words[40]] },
  ];
}

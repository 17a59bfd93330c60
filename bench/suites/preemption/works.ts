import { Random } from "../../../src/lab/statistics/index.ts";
import type { Work } from "../../../src/lab/suites/preemption/slowdown.ts";
import { list } from "../cases.ts";

const SYLLABLES = "an be cor di el fa gu ha in jo ka lu me no or pi qua re sto ti un vi wo zy".split(" ");
const VOCABULARY = 2000;

/** Makes seeded words and lines. As in real text, a few words are common and most are rare. */
function createWriter(random: Random): { words: string[]; word(): string; line(length?: number): string } {
  const words = list(VOCABULARY, () => list(3, () => SYLLABLES[random.below(SYLLABLES.length)]).join(""));
  const word = (): string => words[Math.floor(VOCABULARY ** random.float()) - 1];
  return { words, word, line: (length = 8) => list(length, word).join(" ") };
}

/** One work for each of the idioms that a bundle exports, all on the same seeded data. */
export function idiomWorks(seed: number, idioms: string[]): Work[] {
  const random = new Random(seed);
  const { word, line } = createWriter(random);
  const tree = (depth: number): object => ({
    value: random.below(100),
    children: list(depth && 2 + random.below(3), () => tree(depth - 1)),
  });
  const data = {
    numbers: list(100_000, () => random.below(1_000_000)),
    pairs: list(10_000, () => [random.below(1000), random.below(1000)]),
    people: list(20_000, (id) => ({
      id,
      name: line(2),
      age: random.below(90),
      city: word(),
      scores: list(1 + random.below(6), () => random.below(100)),
    })),
    tree: tree(9),
    text: list(10_000, () => line()).join("\n"),
  };
  return idioms.map((name) => ({ name, entry: name, args: [data] }));
}

/** Seeded inputs for packages.js, each for some tens of milliseconds. */
export function packageWorks(seed: number): Work[] {
  const random = new Random(seed);
  const { words, word, line } = createWriter(random);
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
  const section = (): string =>
    [
      `## ${line(3)}`,
      `${line()} *${line(2)}* and **${word()}**, [${line(2)}](/${word()}) & \`${word()}\`.\n${line(12)}`,
      list(3, () => `- ${line(5)}`).join("\n"),
      `| ${word()} | ${word()} |\n| - | - |\n| ${line(2)} | ${line(2)} |`,
      `> ${line()}`,
    ].join("\n\n");
  const entry = (index: number): string =>
    `- id: ${index}\n  title: "${line(4)}"\n  tags: [${word()}, ${word()}]\n  owner:\n    name: ${line(2)}`;
  return [
    { name: "pako", entry: "compress", args: [bytes(6000)] },
    { name: "acorn", entry: "parseProgram", args: [list(800, declaration).join("\n")] },
    { name: "aes-js", entry: "encrypt", args: [list(32, () => random.below(256)), bytes(10_000)] },
    { name: "diff", entry: "compareTexts", args: [before.join("\n"), after.join("\n")] },
    { name: "fuse.js", entry: "search", args: [records, words[40]] },
    { name: "terser", entry: "minifyProgram", args: [list(60, declaration).join("\n")] },
    { name: "marked", entry: "renderMarkdown", args: [list(300, section).join("\n\n")] },
    { name: "yaml", entry: "readYaml", args: [list(500, entry).join("\n")] },
    { name: "highlight.js", entry: "highlight", args: [list(150, declaration).join("\n")] },
    { name: "immutable", entry: "indexRecords", args: [records] },
  ];
}

// Values that apps really send. Each comes out the same for one seed, in every engine.
import type { Random } from "../../../src/lab/statistics/index.ts";
import { list } from "../cases.ts";

/** The first letter of an alphabet, and how many follow. */
type Script = readonly [first: number, count: number];

const LATIN: Script = [0x61, 26];
const SCRIPTS: Record<string, Script> = {
  Latin: LATIN,
  Cyrillic: [0x430, 32],
  Arabic: [0x627, 20],
  Chinese: [0x4e00, 3000],
};

const pick = <Item>(random: Random, items: readonly Item[]): Item => items[random.below(items.length)];

function word(random: Random, [first, count]: Script = LATIN, length = 2 + random.below(count > 100 ? 2 : 9)): string {
  return String.fromCharCode(...list(length, () => first + random.below(count)));
}

const words = (random: Random, count: number): string => list(count, () => word(random)).join(" ");

/** The rows of a query, with nulls and a nested field. */
export function rows(random: Random, count: number): object[] {
  return list(count, (id) => ({
    id,
    name: words(random, 2),
    status: pick(random, ["open", "paid", "shipped", "refunded"]),
    total: random.below(100_000) / 100,
    isGift: random.below(5) === 0,
    note: random.below(4) === 0 ? words(random, 5) : null,
    address: { city: word(random), zip: random.below(100_000) },
  }));
}

/** Some of each node's keys are optional, as a parser leaves them. */
function syntaxNode(random: Random, depth: number): object {
  const start = random.below(50_000);
  const place = { start, end: start + random.below(200), ...(random.below(12) === 0 && { comment: words(random, 4) }) };
  const child = (): object => syntaxNode(random, depth - 1 - random.below(2));
  const kind = depth > 0 ? 2 + random.below(4) : random.below(2);
  if (kind === 0) return { type: "Identifier", ...place, name: word(random) };
  if (kind === 1) return { type: "Literal", ...place, value: start, raw: String(start) };
  if (kind === 2) return { type: "BinaryExpression", ...place, operator: "+", left: child(), right: child() };
  if (kind === 3) return { type: "BlockStatement", ...place, body: list(1 + random.below(3), child) };
  if (kind === 4) return { type: "IfStatement", ...place, test: child(), ...(start % 2 && { alternate: child() }) };
  return { type: "CallExpression", ...place, callee: child(), arguments: list(random.below(3), child) };
}

function geoJson(random: Random): object {
  const feature = (id: number): object => ({
    type: "Feature",
    properties: { id, name: words(random, 2), lanes: 1 + random.below(4) },
    geometry: {
      type: "LineString",
      coordinates: list(5 + random.below(40), () => [13 + random.float(), 52 + random.float()]),
    },
  });
  return { type: "FeatureCollection", features: list(200, feature) };
}

function recordsById(random: Random): object {
  const entry = (): [string, object] => {
    const id = word(random, LATIN, 12);
    const createdAt = new Date(1.7e12 + random.below(1e9));
    return [id, { id, title: words(random, 4), isDone: random.below(2) === 0, createdAt }];
  };
  return Object.fromEntries(list(2000, entry));
}

function lockFile(random: Random): object {
  const names = list(1000, () => `${word(random)}-${word(random)}`);
  const version = (): string => list(3, () => random.below(20)).join(".");
  const ranges = (): object =>
    Object.fromEntries(list(1 + random.below(6), () => [pick(random, names), `^${version()}`]));
  const entry = (name: string): [string, object] => [
    `node_modules/${name}`,
    {
      version: version(),
      resolved: `https://packages.example/${name}/-/${name}-${version()}.tgz`,
      integrity: `sha512-${word(random, LATIN, 88)}`,
      ...(random.below(2) === 0 && { dev: true }),
      license: pick(random, ["MIT", "ISC", "Apache-2.0"]),
      ...(random.below(3) > 0 && { dependencies: ranges() }),
    },
  ];
  return { name: "app", lockfileVersion: 3, packages: Object.fromEntries(names.map(entry)) };
}

/** Each value's generator, by its title. */
export const VALUES: Record<string, (random: Random) => unknown> = {
  "2,000 table rows": (random) => rows(random, 2000),
  "a syntax tree": (random) => ({ type: "Program", body: list(100, () => syntaxNode(random, 7)) }),
  GeoJSON: geoJson,
  "2,000 records by id": recordsById,
  "a Map of 10,000": (random) => new Map(list(10_000, (i) => [`${word(random)}:${i}`, random.float()])),
  ...Object.fromEntries(
    Object.entries(SCRIPTS).map(([name, script]) => [
      `5,000 ${name} words`,
      (random: Random) => list(5000, () => word(random, script)),
    ]),
  ),
  "a lock file": lockFile,
  "long text": (random) => words(random, 40_000),
  "64 KiB of samples": (random) => Float32Array.from(list(16_384, () => random.float() * 2 - 1)),
  "an image": (random) => ({
    width: 1024,
    height: 768,
    data: new Uint8ClampedArray(Uint32Array.from(list(1024 * 768, () => random.uint32())).buffer),
  }),
};

import fc from "fast-check";

const string = fc.oneof(
  fc.string(),
  fc.string({ unit: "binary" }),
  fc.string({ unit: fc.constantFrom("\ud800", "\udc00", "\ufeff", "\0", "é", "a") }),
  fc.tuple(fc.string({ unit: "grapheme", maxLength: 3 }), fc.nat(3000)).map(([text, times]) => text.repeat(times)),
);

const number = fc.oneof(fc.double(), fc.integer(), fc.nat(300), fc.constantFrom(-0, Number.NaN, 2 ** 31, 2 ** 53));

const primitive = fc.oneof(number, string, fc.boolean(), fc.bigInt(), fc.constantFrom(null, undefined));

// Few enough that shapes repeat.
const key = fc.oneof(
  { weight: 5, arbitrary: fc.constantFrom("a", "b", "c") },
  fc.constantFrom("", "0", "7", "-1", "4294967295", "__proto__", "toString"),
  fc.string({ unit: "binary", maxLength: 4 }),
);

const views = [
  DataView,
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float32Array,
  Float64Array,
  BigInt64Array,
  BigUint64Array,
];

const buffer = fc.uint8Array({ maxLength: 48 }).map((bytes) => bytes.slice(0, bytes.length & ~7).buffer);

/** A view on part of a resizable buffer, which follows the buffer's length or does not, and perhaps the buffer too. */
const resizable = fc
  .tuple(fc.constantFrom(...views), fc.constantFrom(0, 8), fc.boolean(), fc.boolean())
  .map(([View, offset, follows, withBuffer]) => {
    const bytes = new ArrayBuffer(16, { maxByteLength: 64 });
    new Uint8Array(bytes).fill(offset + 1, 4);
    const view = follows ? new View(bytes, offset) : new View(bytes, offset, 1);
    return withBuffer ? [view, bytes] : view;
  });

/** Longer than a part of a message, so that the message is cut after it. */
const padding = fc.nat(64).map((more) => new Float64Array(2049 + more));

// Every other view has a whole buffer to itself, where a link and structuredClone agree.
const leaf = fc.oneof(
  { weight: 6, arbitrary: primitive },
  fc.oneof(number, string, fc.boolean(), fc.bigInt()).map(Object),
  fc.date({ noInvalidDate: true }),
  fc.tuple(fc.constantFrom("", "a/b", "^(x|\\d)+$"), fc.constantFrom("", "gi", "msuy")).map((args) => RegExp(...args)),
  buffer,
  fc.tuple(fc.constantFrom(...views), buffer).map(([View, bytes]) => new View(bytes)),
  fc.array(number, { maxLength: 20 }),
  resizable,
  padding,
);

const withHiddenIndex = () => Object.defineProperty([0, 1, 2], 1, { enumerable: false });

// The standard leaves such an index out, as a link does. JavaScriptCore's structuredClone keeps it, so is no measure.
const hiddenKinds = 1 in structuredClone(withHiddenIndex()) ? [] : ["hidden"];

// A plan for a value. A "seen" node stands for one of the objects made before it, which may be its own ancestor.
const { plan } = fc.letrec((tie) => ({
  plan: fc.oneof(
    { maxDepth: 4, depthSize: "medium" },
    fc.record({ kind: fc.constant("leaf"), value: leaf }),
    fc.record({ kind: fc.constant("seen"), index: fc.nat(50) }),
    {
      weight: 3,
      arbitrary: fc.record({
        kind: fc.constantFrom("object", "object", "object", "bare", "array", "sparse", ...hiddenKinds, "map", "set"),
        entries: fc.array(fc.tuple(key, tie("plan")), { maxLength: 5 }),
      }),
    },
  ),
}));

const containers = {
  object: () => ({}),
  bare: () => Object.create(null),
  array: () => [],
  sparse: () => new Array(3),
  hidden: withHiddenIndex,
  map: () => new Map(),
  set: () => new Set(),
};

function build({ kind, value, index, entries }, made) {
  if (kind === "seen") return made[index % made.length];
  const result = kind === "leaf" ? value : containers[kind]();
  // WebKit's structuredClone copies a Date each time it meets it, so Dates and RegExps are not repeated.
  if (Object(result) === result && !(result instanceof Date || result instanceof RegExp)) made.push(result);
  for (const [name, child] of entries ?? []) {
    const item = build(child, made);
    if (kind === "array") result.push(item);
    else if (kind === "set") result.add(item);
    else if (kind === "map") result.set(name === "a" ? made.at(-1) : name, item);
    else Object.defineProperty(result, name, { value: item, enumerable: true, writable: true, configurable: true });
  }
  return result;
}

/** Pure data that a link must deliver just as structuredClone does, with aliasing and cycles. */
export const cloneable = plan.map((root) => build(root, []));

/** A view's length, and its length once its buffer has grown. */
function lengthsOf(view) {
  const [before, size] = [view.byteLength, view.buffer.byteLength];
  view.buffer.resize(size + 8);
  const after = view.byteLength;
  view.buffer.resize(size);
  return [before, after];
}

/**
 * Describes a value as a string, which is the same for two values only if their types, contents, key order and
 * aliasing are. Deep equality checks neither of the last two.
 */
export function fingerprint(root) {
  const seen = new Map();
  const bytes = (...args) =>
    new Uint8Array(...args).reduce(
      (text, byte, i) => (byte ? `${text} ${i}:${byte}` : text),
      new Uint8Array(...args).length,
    );
  const visit = (value) => {
    if (Object(value) !== value)
      return `${typeof value} ${Object.is(value, -0) ? "-0" : JSON.stringify(String(value))}`;
    if (seen.has(value)) return `#${seen.get(value)}`;
    seen.set(value, seen.size);
    const type = Object.getPrototypeOf(value)?.constructor.name;
    if (value.buffer?.resizable) return `${type}(${value.byteOffset} ${lengthsOf(value)} ${visit(value.buffer)})`;
    if (ArrayBuffer.isView(value)) return `${type}(${bytes(value.buffer, value.byteOffset, value.byteLength)})`;
    if (value instanceof ArrayBuffer) return `${type}(${bytes(value)}/${value.maxByteLength})`;
    if (value instanceof RegExp) return `${type}(${value})`;
    if (value instanceof Map || value instanceof Set) return `${type}(${[...value].map(visit)})`;
    if (/^(Date|Number|String|Boolean|BigInt)$/.test(type)) return `${type}(${visit(value.valueOf())})`;
    return `${type}{${Object.getOwnPropertyNames(value).map((name) => `${visit(name)}: ${visit(value[name])}`)}}`;
  };
  return visit(root);
}

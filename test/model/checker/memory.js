// Shared memory as the code under test sees it: every access, atomic or plain, is an operation of the running thread.

/** Whoever runs now. It has `perform(operation)`, which gives the operation's result, and `newBufferName()`. */
export const running = { thread: undefined };

const perform = (operation) => running.thread.perform(operation);
const isIndex = (key) => typeof key === "string" && key.charCodeAt(0) <= 57;

/** Stands in for SharedArrayBuffer. Buffers with one name are one memory. */
export class SharedBuffer {
  constructor(byteLength, name = running.thread.newBufferName()) {
    this.byteLength = byteLength;
    this.name = name;
  }

  get [Symbol.toStringTag]() {
    return "SharedArrayBuffer";
  }
}

/** A typed array on a SharedBuffer. A cell is named by its first byte, so views of two widths must not overlap. */
export function sharedView(Type, buffer, byteOffset = 0, length = undefined) {
  const width = Type.BYTES_PER_ELEMENT;
  length ??= (buffer.byteLength - byteOffset) / width;
  const cell = (index) => {
    if (!(index >= 0 && index < length)) throw new RangeError(`Index ${index} is outside a view of ${length}.`);
    return `${buffer.name}@${byteOffset + index * width}`;
  };
  const members = {
    buffer,
    length,
    cell,
    constructor: Type,
    [Symbol.toStringTag]: Type.name,
    subarray: (start, end = length) => sharedView(Type, buffer, byteOffset + start * width, end - start),
    set(source, at = 0) {
      for (let i = 0; i < source.length; i++) view[at + i] = source[i];
    },
  };
  const view = new Proxy(members, {
    get: (_, key) => (isIndex(key) ? perform({ kind: "read", cell: cell(+key) }) : members[key]),
    set(_, key, value) {
      perform({ kind: "write", cell: cell(+key), value });
      return true;
    },
  });
  return view;
}

/** A Uint8Array on a SharedBuffer. It copies whole words, so it may overlap an Int32Array. */
function sharedBytes(buffer, byteOffset = 0, length = buffer.byteLength - byteOffset) {
  const words = sharedView(Int32Array, buffer, byteOffset, length / 4);
  const members = {
    length,
    cell: words.cell,
    subarray: (start, end) => sharedBytes(buffer, byteOffset + start, end - start),
    slice: (start, end) =>
      new Uint8Array(Int32Array.from({ length: (end - start) / 4 }, (_, i) => words[start / 4 + i]).buffer),
    set: (source, at) => words.set(new Int32Array(source.slice().buffer), at / 4),
  };
  // A private array's `set` asks for each byte in order. One read serves the four of a word.
  let word;
  return new Proxy(members, {
    get(_, key) {
      if (!isIndex(key)) return members[key];
      if (key % 4 === 0) word = words[key / 4];
      return (word >> (8 * (key % 4))) & 255;
    },
  });
}

/** A class of views that also takes a SharedBuffer. A DataView on one has no methods: the codec is not modelled. */
export function sharing(Type) {
  return new Proxy(Type, {
    construct(_, args) {
      if (!(args[0] instanceof SharedBuffer)) return new Type(...args);
      if (Type === DataView) return {};
      return Type === Uint8Array ? sharedBytes(...args) : sharedView(Type, ...args);
    },
  });
}

/** What each operation leaves in its cell. */
export const UPDATES = {
  read: (old) => old,
  write: (_, { value }) => value,
  load: (old) => old,
  store: (_, { value }) => value | 0,
  exchange: (_, { value }) => value | 0,
  add: (old, { value }) => (old + value) | 0,
  sub: (old, { value }) => (old - value) | 0,
  and: (old, { value }) => old & value,
  or: (old, { value }) => old | value,
  xor: (old, { value }) => old ^ value,
  compareExchange: (old, { value, second }) => (old === (value | 0) ? second | 0 : old),
};

/** Stands in for Atomics, on 32-bit cells. */
export function createAtomics({ waitAsync }) {
  const atomics = {
    notify: (view, index, count = Infinity) => perform({ kind: "notify", cell: view.cell(index), count }),
    wait: (view, index, value, ms = Infinity) => running.thread.wait(view.cell(index), value, ms),
  };
  if (waitAsync) {
    atomics.waitAsync = (view, index, value, ms = Infinity) => running.thread.waitAsync(view.cell(index), value, ms);
  }
  for (const kind of Object.keys(UPDATES)) {
    atomics[kind] = (view, index, value, second) => perform({ kind, cell: view.cell(index), value, second });
  }
  return atomics;
}

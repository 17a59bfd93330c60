function bytesOf(value: object): Uint8Array | undefined {
  if (value instanceof ArrayBuffer) return new Uint8Array(value);
  if (ArrayBuffer.isView(value)) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  return undefined;
}

function listDifference(expected: ArrayLike<unknown>, actual: ArrayLike<unknown>): string | undefined {
  if (expected.length !== actual.length) return ` has length ${actual.length}, not ${expected.length}`;
  for (let i = 0; i < expected.length; i++) {
    const found = difference(expected[i], actual[i]);
    if (found) return `[${i}]${found}`;
  }
  return undefined;
}

function bytesDifference(expected: Uint8Array, actual: Uint8Array): string | undefined {
  if (expected.length !== actual.length) return ` has ${actual.length} bytes, not ${expected.length}`;
  for (let i = 0; i < expected.length; i++) {
    if (expected[i] !== actual[i]) return ` differs at byte ${i}`;
  }
  return undefined;
}

/** The path to the first difference and what it is, built on the way out so that equal values cost no strings. */
function difference(expected: unknown, actual: unknown): string | undefined {
  if (Object.is(expected, actual)) return undefined;
  if (typeof expected !== "object" || expected === null || typeof actual !== "object" || actual === null) {
    return ` is ${String(actual).slice(0, 40)}, not ${String(expected).slice(0, 40)}`;
  }
  if (Object.getPrototypeOf(expected) !== Object.getPrototypeOf(actual)) return " has another type";
  if (Array.isArray(expected)) return listDifference(expected, actual as unknown[]);
  if (expected instanceof Map) return listDifference([...expected], [...(actual as typeof expected)]);
  if (expected instanceof Date) return difference(Number(expected), Number(actual));
  const bytes = bytesOf(expected);
  if (bytes) return bytesDifference(bytes, bytesOf(actual) as Uint8Array);

  const keys = Object.keys(expected);
  if (listDifference(keys, Object.keys(actual))) return " has other keys";
  for (const key of keys) {
    const found = difference(Reflect.get(expected, key), Reflect.get(actual, key));
    if (found) return `.${key}${found}`;
  }
  return undefined;
}

/** Throws, naming the place, unless `actual` holds the same plain data, Maps, dates or bytes as `expected`. */
export function checkPayload(expected: unknown, actual: unknown): void {
  const found = difference(expected, actual);
  if (found) throw new Error(`The payload came back changed: value${found}.`);
}

import { StrettoError } from "../core/errors.ts";
import { isJavaScriptCore, NodeBuffer } from "../core/platform.ts";
import { PACKED_NUMBERS } from "./limits.ts";

/** Any object, as a bag of fields. */
export type Fields = Record<string, unknown>;

/** The bases whose instances the codec writes itself. */
export const PURE_BASE: RegExp = /^(Date|Number|String|Boolean|BigInt|Map|Set|RegExp|Array(Buffer)?)$/;

/** The error classes that arrive as themselves. The index is what is sent. */
export const errorClasses: { name: string; prototype: Error }[] = [
  Error,
  DOMException,
  StrettoError,
  EvalError,
  RangeError,
  ReferenceError,
  SyntaxError,
  TypeError,
  URIError,
  AggregateError,
];

/** The global names of the classes of views. The index is what is sent. */
export const viewNames: string[] = /* @__PURE__ */ (() => [
  "Buffer",
  "DataView",
  ..."Uint8 Int8 Uint8Clamped Uint16 Int16 Uint32 Int32 BigUint64 BigInt64 Float16 Float32 Float64"
    .split(" ")
    .map((element) => `${element}Array`),
])();

/** Makes a view of the class with an index in `viewNames`. The offset and the size are in bytes. */
export function makeView(index: number, offset: number, size: number, buffer: ArrayBufferLike): object {
  if (index === 0 && NodeBuffer) return NodeBuffer.from(buffer, offset, size);
  const View = index ? ((globalThis as Fields)[viewNames[index]] as Uint8ArrayConstructor) : Uint8Array;
  return new View(buffer, offset, size / (View.BYTES_PER_ELEMENT ?? 1));
}

/** Makes an own property, whatever the object inherits. */
export function define(target: object, key: string, value: unknown, enumerable: boolean): void {
  Object.defineProperty(target, key, { value, enumerable, writable: true, configurable: true });
}

/** The index in `viewNames` of a view's class, which a subclass cannot disguise. */
export function viewIndex(view: ArrayBufferView): number {
  if (NodeBuffer?.isBuffer(view)) return 0;
  return viewNames.indexOf(Reflect.get(Int8Array.prototype, Symbol.toStringTag, view) ?? "DataView");
}

/** The index in `errorClasses` of the nearest class on a prototype chain. Names match those of other realms. */
export function errorIndex(prototype: object | null): number {
  if (!prototype) return 0;
  const name = !(prototype instanceof Object) && platformName(prototype);
  const index = errorClasses.findIndex((known) => known.prototype === prototype || known.name === name);
  return index < 0 ? errorIndex(Object.getPrototypeOf(prototype)) : index;
}

/**
 * The values of an array's own enumerable properties, so that their count reveals extra keys. This costs a fraction of
 * `Object.keys`, which makes a string for each index. WebKit makes those strings either way, and is several times
 * quicker to clone a long list of numbers, empty the clone and see what is left.
 */
export function valuesOf(array: unknown[]): unknown[] {
  if (
    isJavaScriptCore &&
    array.length >= PACKED_NUMBERS &&
    array.length < 2 ** 24 &&
    array.every((n) => typeof n === "number")
  ) {
    try {
      const clone = structuredClone(array);
      clone.length = 0;
      if (Object.keys(clone).length === 0) return array;
    } catch {
      // An extra key holds something that only the codec can send.
    }
  }
  return Object.values(array);
}

const bases = new WeakMap<object, string>();

/**
 * The name of the platform's class at the root of a prototype chain, in any realm: "Map" for a subclass of Map,
 * "Error" for every error, and "" for a chain of the user's own.
 */
export function baseName(prototype: object | null): string {
  const parent = prototype && Object.getPrototypeOf(prototype);
  if (!parent) return "";
  let name = bases.get(prototype);
  if (name === undefined) {
    name = baseName(parent) || platformName(prototype);
    bases.set(prototype, name);
  }
  return name;
}

function platformName(prototype: object): string {
  const tag = Object.getOwnPropertyDescriptor(prototype, Symbol.toStringTag)?.value;
  const maker = Object.hasOwn(prototype, "constructor") && prototype.constructor;
  // Iterators have a tag and no constructor.
  if (typeof maker !== "function") return tag ?? "";
  // Node writes many of its classes in JavaScript: they are tagged globals, or have its hooks for cloning.
  const isPlatform =
    /\[native code]\s*}$/.test(Function.prototype.toString.call(maker)) ||
    (tag && (globalThis as Fields)[tag] === maker) ||
    Object.getOwnPropertySymbols(prototype).some((symbol) => symbol.description?.startsWith("messaging_"));
  return isPlatform ? maker.name || "Host" : "";
}

/**
 * What a built-in holds, read through the platform's own methods so that a subclass cannot interfere.
 * Undefined for any other base, and for an object that only inherits from a built-in's prototype.
 */
export function contentOf(value: object, base: string): unknown {
  const prototype = (globalThis as unknown as Record<string, { prototype: Map<unknown, unknown> }>)[base]?.prototype;
  try {
    if (base === "Map" || base === "Set") {
      const items: unknown[] = [];
      prototype.forEach.call(value, (item, key) => (base === "Map" ? items.push(key, item) : items.push(item)));
      return items;
    }
    if (base === "RegExp") return Reflect.get(prototype, "source", value) && new RegExp(value as RegExp);
    if (base === "ArrayBuffer") return Reflect.get(prototype, "byteLength", value);
    if (base !== "Array" && PURE_BASE.test(base)) return prototype.valueOf.call(value);
  } catch {
    // The platform's methods refuse an impostor.
  }
  return undefined;
}

import { StrettoError } from "../core/errors.ts";
import { structuredClone } from "../core/globals.ts";
import { isJavaScriptCore, NodeBuffer } from "../core/platform.ts";
import { TYPED_ARRAYS } from "../core/typed-arrays.ts";
import { LONG_ARRAY } from "./limits.ts";

/** Any object, as a bag of fields. */
export type Fields = Record<string, unknown>;

/** A property of an error. `enumerable` is undefined if it is inherited. */
export type ErrorProperty = [key: string, value: unknown, enumerable: boolean | undefined];

/** The built-in classes, by `baseName`, whose instances the codec writes itself and does not leave to the platform. */
export const PURE_BASE: RegExp = /^(Date|Number|String|Boolean|BigInt|Map|Set|RegExp|Array(Buffer)?)$/;

/** The error classes that arrive as themselves. The index is what is sent. */
export const errorClasses: { name: string; prototype: Error }[] = [
  Error,
  // An import must not throw, even where there are only the language's own globals.
  /* @__PURE__ */ (() => globalThis.DOMException ?? Error)(),
  StrettoError,
  EvalError,
  RangeError,
  ReferenceError,
  SyntaxError,
  TypeError,
  URIError,
  AggregateError,
];

/** Where that list has `DOMException`. */
export const DOM_EXCEPTION = 1;

/** The global names of the classes of views. The index is what is sent. */
export const viewNames: string[] = /* @__PURE__ */ (() => [
  "Buffer",
  "DataView",
  "Float16Array",
  ...TYPED_ARRAYS.map(({ name }) => name),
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

/** The index in `errorClasses` of the nearest class on a prototype chain. Another realm's classes match by name. */
export function errorIndex(prototype: object | null): number {
  if (!prototype) return 0;
  const name = !(prototype instanceof Object) && platformName(prototype);
  const index = errorClasses.findIndex((known) => known.prototype === prototype || known.name === name);
  return index < 0 ? errorIndex(Object.getPrototypeOf(prototype)) : index;
}

/** The platform's clone of a value, or undefined if it refuses. */
export function tryClone<Value>(value: Value): Value | undefined {
  try {
    return structuredClone(value);
  } catch {
    return undefined;
  }
}

/** Whether an array's own enumerable keys are exactly its indices. Indices come first among keys, and in order. */
export function isDense(array: unknown[]): boolean {
  const { length } = array;
  if (length < LONG_ARRAY) {
    const keys = Object.keys(array);
    return keys.length === length && (length === 0 || keys[length - 1] === `${length - 1}`);
  }
  // `Object.keys` makes a string of each index, which is slow for a long array, and in JavaScriptCore so does the way
  // below. For an array of numbers it is several times quicker there to clone it, empty the clone, and see whether any
  // key is left.
  if (isJavaScriptCore && array.findIndex((item) => typeof item !== "number") < 0) {
    const clone = tryClone(array);
    if (clone) clone.length = 0;
    if (clone && Object.keys(clone).length === 0) return true;
  }
  // `Object.values` needs no string for each index. It skips holes and non-enumerable indices, which shifts the values
  // after them, and an extra key makes it longer.
  const values = Object.values(array);
  let same = 0;
  while (same < length && Object.is(values[same], array[same]) && same in array) same++;
  return same === length && values.length === length;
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
 * What a built-in holds, such as a Map's entries or a Date's time. It is read through the platform's own methods, so
 * that a subclass cannot interfere. Those methods throw on a proxy, such as Vue's, so the second try uses the value's
 * own methods. Undefined for a base that is not handled here, and if both tries fail.
 */
export function contentOf(value: object, base: string): unknown {
  const prototype = (globalThis as unknown as Record<string, { prototype: object }>)[base]?.prototype;
  for (const methods of [prototype, value] as Map<unknown, unknown>[]) {
    try {
      if (base === "Map" || base === "Set") {
        const items: unknown[] = [];
        methods.forEach.call(value, (item, key) => (base === "Map" ? items.push(key, item) : items.push(item)));
        return items;
      }
      if (base === "RegExp") return Reflect.get(methods, "source", value) && new RegExp(value as RegExp);
      if (base === "ArrayBuffer") return Reflect.get(prototype, "byteLength", value);
      return base !== "Array" && PURE_BASE.test(base) ? methods.valueOf.call(value) : undefined;
    } catch {
      // It is a proxy, or only inherits from the built-in's prototype.
    }
  }
  return undefined;
}

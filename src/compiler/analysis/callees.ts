import { isClass, isFunction, keyName, type Node, statementsOf, unwrap } from "../ast.ts";
import type { Scopes } from "./scopes.ts";

const oneOf = (words: string): RegExp => new RegExp(`^(${words.trim().split(/\s+/).join("|")})$`);

/** Globals whose functions never continue a chain. */
const NATIVE_GLOBALS = oneOf(`
  Math Number String Boolean BigInt Symbol Object JSON Date Atomics performance console parseInt parseFloat isNaN isFinite
  Array Map Set WeakMap WeakSet WeakRef RegExp Promise Proxy ArrayBuffer DataView (Big)?(Int|Uint|Float)\\d+(Clamped)?Array
  (Type|Range|Syntax|Reference|Aggregate)?Error URL Text(En|De)coder (en|de)codeURI(Component)? structuredClone
`);

/** The built-in methods that can enter marked code with the chain unbroken. */
export const CALLS_BACK: RegExp = oneOf(`
  call apply from forEach map flatMap filter some every find(Last)?(Index)? reduce(Right)? sort toSorted replace(All)?
`);

/** Methods that take a few nanoseconds. */
const CHARACTER_METHODS = oneOf("charAt charCodeAt codePointAt");

/** Names that hardly anything but a built-in object has a method by. A call of one is no preemption point. */
const BUILT_IN_ONLY = oneOf(`
  charAt charCodeAt codePointAt toLowerCase toUpperCase substring substr startsWith endsWith padStart padEnd trimStart
  trimEnd localeCompare toFixed hasOwnProperty bind
`);

/** Names that are mostly those of built-in methods, and the ones among them that take little time. */
const QUICK_BUILT_IN = oneOf("push pop get set has add delete at");
const MOSTLY_BUILT_IN = oneOf(`
  shift unshift slice splice concat join indexOf lastIndexOf includes clear keys values entries test exec match split trim
  toString fill subarray repeat reverse
`);

/** Bundlers look for these calls around `new URL(…, import.meta.url)`, to bundle the script that the URL names. */
const TAKES_ASSET = oneOf("Worker SharedWorker register addModule");

export function isCall({ type }: Node): boolean {
  return type === "CallExpression" || type === "TaggedTemplateExpression" || type === "NewExpression";
}

export function calleeOf(call: Node): Node {
  return unwrap(call.type === "TaggedTemplateExpression" ? call.tag : call.callee);
}

/** The name of the method that a callee reads, if the source shows it. */
export function methodName(callee: Node): string | undefined {
  const { type, computed, property } = callee.type === "ChainExpression" ? unwrap(callee.expression) : callee;
  return type === "MemberExpression" && (!computed || property.type === "Literal") ? keyName(property) : undefined;
}

/** The methods for which a call gets a loop of its own. */
const HAS_OWN_LOOP = oneOf("forEach map filter some every find findIndex reduce sort");

/** The callback of a call that looks like one of those array methods, with nothing unusual about it. */
export function arrayCallbackOf(call: Node): Node | undefined {
  const method = methodName(calleeOf(call)) ?? "";
  const args = call.type === "CallExpression" ? call.arguments : [];
  const fits = args.length === 1 || (args.length === 2 && method === "reduce");
  if (!fits || !HAS_OWN_LOOP.test(method) || args.some(({ type }) => type === "SpreadElement")) return undefined;
  return /Literal|Object/.test(args[0].type) ? undefined : unwrap(args[0]);
}

export function constructorOf(node: Node): Node | undefined {
  return statementsOf(node.body).find(({ kind, value }) => kind === "constructor" && value.body)?.value;
}

/** What a file shows of the functions that its calls reach. */
export class Callees {
  readonly #scopes: Scopes;
  /** The file's functions that are some object's method, by name. */
  readonly #methods = new Map<string, Node[]>();

  constructor(scopes: Scopes) {
    this.#scopes = scopes;
    for (const fn of scopes.functions.keys()) {
      const { key, computed, left, value } = fn.parent;
      const name = value === fn && !computed ? keyName(key) : left && methodName(left);
      if (name && !this.#methods.get(name)?.push(fn)) this.#methods.set(name, [fn]);
    }
  }

  /** The function that a call is sure to enter. Null for a class that has no constructor of its own. */
  known(call: Node): Node | null | undefined {
    const value = this.#constantOf(calleeOf(call));
    if (value && isClass(value)) return call.type === "NewExpression" ? (constructorOf(value) ?? null) : undefined;
    return value && isFunction(value) ? value : undefined;
  }

  /** The function that an expression is sure to give. */
  functionOf(node: Node): Node | undefined {
    const value = this.#constantOf(node) ?? node;
    return isFunction(value) ? value : undefined;
  }

  /**
   * The functions that a call most likely enters, by its name: none for a built-in one. Undefined if there is no
   * telling.
   */
  likely(call: Node): Node[] | undefined {
    const known = this.known(call);
    if (known !== undefined) return known ? [known] : [];
    if (this.isNative(call)) return [];
    const name = methodName(calleeOf(call)) ?? "";
    return this.#methods.get(name) ?? (QUICK_BUILT_IN.test(name) || MOSTLY_BUILT_IN.test(name) ? [] : undefined);
  }

  /** Whether a call must stay as it is written, for the engine or for bundlers. */
  isSpecial(call: Node): boolean {
    const callee = calleeOf(call);
    const root = rootOf(callee);
    if (namesAsset(call) || (namesAsset(call.arguments?.[0]) && TAKES_ASSET.test(methodName(callee) ?? callee.name)))
      return true;
    return callee.type === "Super" || root.meta?.name === "import" || this.#globalName(root) === "require";
  }

  /** Whether a call is one of native code that does not keep the chain. */
  isNative(call: Node): boolean {
    const callee = calleeOf(call);
    const name = methodName(callee);
    const global = this.#globalName(rootOf(callee)) ?? "";
    if (name === undefined) return callee.type === "Identifier" && NATIVE_GLOBALS.test(global);
    const object = unwrap(callee.object ?? callee);
    if (name === "call" && methodName(object) && NATIVE_GLOBALS.test(global))
      return !CALLS_BACK.test(methodName(object) ?? "");
    if (CALLS_BACK.test(name) && !(name.startsWith("replace") && isText(call.arguments?.[1]))) return false;
    if (BUILT_IN_ONLY.test(name) && !this.#methods.has(name)) return true;
    if (object.type === "Identifier" && NATIVE_GLOBALS.test(global)) return true;
    return (QUICK_BUILT_IN.test(name) || MOSTLY_BUILT_IN.test(name)) && this.#isBuiltInObject(object);
  }

  /** Whether a call is sure to take a few nanoseconds. */
  isTrivial(call: Node): boolean {
    const callee = calleeOf(call);
    const name = methodName(callee) ?? "";
    const global = this.#globalName(rootOf(callee));
    if (global === "Math" || (global === "Array" && name === "isArray")) return name !== "apply" && name !== "call";
    return CHARACTER_METHODS.test(name) && !this.#methods.has(name);
  }

  /** Whether a call of no function of this file most likely takes little time. */
  isQuick(call: Node): boolean {
    return QUICK_BUILT_IN.test(methodName(calleeOf(call)) ?? "");
  }

  /** Whether an expression is a rest parameter that keeps its array. */
  isRestParameter(node: Node): boolean {
    const binding = this.#scopes.bindingOf(node);
    return (
      this.#scopes.isConstant(binding) &&
      !!binding.scope.node.params?.includes(binding.id.parent) &&
      binding.id.parent.type === "RestElement"
    );
  }

  /** Whether an expression is sure to give an array that the language has just made. */
  isNewArray(expression: Node): boolean {
    const node = unwrap(expression);
    if (this.isRestParameter(node)) return true;
    if (node.type !== "CallExpression") return node.type === "ArrayExpression";
    const callee = calleeOf(node);
    return (
      /^(keys|values|entries)$/.test(methodName(callee) ?? "") && this.#globalName(callee.object ?? callee) === "Object"
    );
  }

  /** Whether an expression gives no iterator of the program's own, as far as the source shows. */
  isBuiltInIterable(expression: Node): boolean {
    const node = unwrap(expression);
    if (node.type === "CallExpression" && methodName(calleeOf(node)) === "split") return true;
    return node.name === "arguments" || this.isNewArray(node) || this.#isBuiltInObject(node);
  }

  #isBuiltInObject(expression: Node): boolean {
    const node = this.#constantOf(expression) ?? expression;
    if (node.type !== "NewExpression") return /^(Literal|TemplateLiteral|ArrayExpression)$/.test(node.type);
    const name = this.#globalName(calleeOf(node)) ?? "";
    return name !== "Proxy" && name !== "Object" && NATIVE_GLOBALS.test(name);
  }

  /** What a name is sure to stand for. */
  #constantOf(node: Node): Node | undefined {
    const binding = node.type === "Identifier" ? this.#scopes.bindingOf(node) : undefined;
    return this.#scopes.isConstant(binding) ? binding.value : undefined;
  }

  #globalName(node: Node): string | undefined {
    return node.type === "Identifier" && !this.#scopes.bindingOf(node) ? node.name : undefined;
  }
}

/** Whether a node is `new URL(…, import.meta.url)`, in which bundlers find a file. */
function namesAsset(node: Node | undefined): boolean {
  return (
    node?.type === "NewExpression" && node.callee.name === "URL" && node.arguments[1]?.object?.meta?.name === "import"
  );
}

/** The `a` of `a.b.c`. */
function rootOf(node: Node): Node {
  return node.type === "MemberExpression" && !node.computed ? rootOf(unwrap(node.object)) : node;
}

export function isText(node: Node | undefined): boolean {
  return node?.type === "Literal" || node?.type === "TemplateLiteral";
}

import { isConstructor } from "../analysis/constructors.ts";
import { isInert } from "../analysis/inert.ts";
import type { Unit } from "../analysis/scopes.ts";
import { isClass, isFunction, isLoop, keyName, type Node, pauses, statementsOf, wrapped } from "../ast.ts";
import { type Code, js, list, named, quote } from "./code.ts";
import type { Context, Self } from "./context.ts";

/** Compiles a function, given how it knows itself. */
export type Compile = (unit: Unit, self: Self) => Code;

/** What a class must do, as it is defined, for its compiled members. */
interface ClassPlan {
  /** The variables that hold its methods and computed keys. Each evaluation of the class needs its own. */
  readonly variables: string[];
  readonly staticSetUp: Code[];
  readonly instanceSetUp: Code[];
  /** The fields that must come before its own. */
  readonly fields: Code[];
}

/**
 * Gives each compiled function a way to refer to itself, so that it can compare itself with the machine's `callee`,
 * without changing its name or adding a property to it. Most have a name that will do. The rest get a variable of their
 * own. A generator function always gets one, since the assignment to it also calls the runtime's `mark`.
 */
export class Identities {
  readonly #context: Context;
  readonly #compile: Compile;
  readonly #classes = new Map<Node, ClassPlan>();

  constructor(context: Context, compile: Compile) {
    this.#context = context;
    this.#compile = compile;
  }

  /** Has the printer compile a function. Returns false if it can have no way to know itself. */
  add(unit: Unit): boolean {
    const { node } = unit;
    const { parent } = node;
    if (node.type === "FunctionDeclaration") return this.#addDeclaration(unit);
    if (isConstructor(node)) return this.#addConstructor(unit, parent.parent.parent);
    if (parent.type === "MethodDefinition" && parent.value === node) return this.#addClassMethod(unit, parent);
    if (parent.method && parent.value === node) return this.#addObjectMethod(unit, parent);
    const own = [node.id, wrapped(node).parent.id].find((id) => this.#canUse(id, unit));
    const name = own?.name ?? this.#context.names.fresh("self");
    this.#compileAs(unit, name);
    if (!own) this.#enclose(node, [name], (code) => this.#set(name, node, code));
    return true;
  }

  #compileAs(unit: Unit, value: Code, more?: Partial<Self>): void {
    this.#context.printer.replace(unit.node, () => this.#compile(unit, { value, ...more }));
  }

  /** For a method with nowhere to keep a variable. The runtime is told of it, which is slower. */
  #compileEnrolled(unit: Unit): void {
    this.#compileAs(unit, js`${this.#context.names.runtime}.enrolledCallee()`, { isFleeting: true });
  }

  /** The code that sets a function's variable. */
  #set(name: string, fn: Node, value: Code): Code {
    return js`${name} = ${fn.generator ? js`${this.#context.names.runtime}.mark(${value})` : value}`;
  }

  /** Whether a declared name means a function, inside that function, for good. */
  #canUse(id: Node | undefined, { node, scopes, hasBlockFunction }: Unit): boolean {
    const { scopes: all } = this.#context;
    const binding = id && all.bindingOf(id);
    if (!all.isConstant(binding) || binding.value !== node || node.generator || hasBlockFunction) return false;
    // A variable of a block or a loop may come to stand for the function of a later round.
    const isSetOnce = id === node.id || (binding.scope === binding.scope.owner.scopes[0] && !binding.repeats);
    const isHidden =
      scopes[0].bindings.has(binding.name) || binding.name === "arguments" || (id !== node.id && !!node.id);
    return isSetOnce && !isHidden;
  }

  #addDeclaration(unit: Unit): boolean {
    const { names, printer, source, parsed } = this.#context;
    const { node } = unit;
    const name = names.fresh("self");
    if (this.#canUse(node.id, unit)) this.#compileAs(unit, node.id.name);
    else if (node.id) {
      this.#compileAs(unit, name);
      this.#alias(node, name);
    } else {
      // A default export, which must stay a declaration to be hoisted.
      const text = /^(?:async\b[\s\S]*?)?function(?:[^(<]*?\*(?!\/))?/.exec(source.slice(node.start, node.body.start));
      const keywords = { start: node.start, end: node.start + (text?.[0].length ?? 0) };
      Object.assign(node, { start: keywords.end });
      this.#compileAs(unit, name);
      printer.replace(node.parent, () => js`export default ${keywords} ${name}${printer.print(node)}`);
      printer.prepend(
        parsed.program,
        js`${names.runtime}.nameDefault(${node.generator ? js`${names.runtime}.mark(${name})` : name}); `,
      );
    }
    return true;
  }

  /** Gives a declared function a second name, as soon as it exists and before any code can replace it. */
  #alias(declaration: Node, name: string): void {
    const { printer, scopes } = this.#context;
    // Of two declarations of one name the later wins, and that may be no marked generator.
    const isSure = !scopes.bindingOf(declaration.id)?.redeclared;
    const assignment = isSure ? this.#set(name, declaration, declaration.id.name) : `${name} = ${declaration.id.name}`;
    let place = declaration.parent;
    while (/^(Export|Labeled)/.test(place.type)) place = place.parent;
    if (place.type === "IfStatement") printer.replace(declaration, (code) => js`{ let ${assignment}; ${code()} }`);
    else if (place.type === "SwitchCase") {
      // A first case, which nothing matches, is the first code to run in a switch's scope.
      printer.replace(place.parent, (code) => js`{ let ${name}; ${code()} }`);
      printer.replace(place.parent.cases[0], (code) => js`case (${assignment}, 0 / 0): ${code()}`);
    } else printer.prepend(place, js`${place.type === "Program" ? "var" : "let"} ${assignment}; `);
  }

  /** A method that uses `super` must stay in its object literal, since `super` means that object's prototype. */
  #addMethodInPlace(unit: Unit, property: Node): boolean {
    const { names, points, printer } = this.#context;
    const { runtime } = names;
    const { parent: object, computed } = property;
    // The method is read back from the finished object. If a later property has the same key, that one would be read.
    const later = object.properties.slice(object.properties.indexOf(property) + 1);
    const mayBeReplaced = later.some((other) => computed || mayDefine(other, keyName(property.key)));
    if (unit.node.generator && mayBeReplaced) return false;
    if (points.has(object) || pauses(object)) {
      if (computed || mayBeReplaced || unit.node.generator) return false;
      this.#compileEnrolled(unit);
      printer.replace(object, (code) => js`(${runtime}.enroll(${code()}, ${quote(keyName(property.key))}))`);
      return true;
    }
    const [name, made] = [names.fresh("self"), names.local("made")];
    const key = computed ? names.fresh("key") : quote(keyName(property.key));
    this.#compileAs(unit, name);
    if (computed) printer.wrap(property.key, (code) => js`${key} = ${runtime}.key((${code}))`);
    const variables = list(computed ? [name, made, key] : [name, made]);
    const set = this.#set(name, unit.node, js`${runtime}.own(${made}, ${key})`);
    printer.replace(object, (code) => js`(((${variables}) => (${made} = ${code()}, ${set}, ${made}))())`);
    return true;
  }

  #addObjectMethod(unit: Unit, property: Node): boolean {
    const { names, printer } = this.#context;
    const { node } = unit;
    if (unit.lexical.super.length > 0) return this.#addMethodInPlace(unit, property);
    const name = names.fresh("self");
    const key = property.computed ? names.local("key") : quote(keyName(property.key));
    const isDeclared = !property.computed && this.#declareAround(property, [name]);
    this.#compileAs(unit, name);
    printer.replace(property, () => {
      const method = js`{ ${node.async ? "async " : ""}${node.generator ? "*" : ""}[${key}]${printer.print(node)} }[${key}]`;
      const set = this.#set(name, node, method);
      if (!property.computed) return js`[${key}]: ${isDeclared ? set : js`((${name}) => ${set})()`}`;
      const converted = js`${names.runtime}.key((${printer.print(property.key)}))`;
      return js`[${converted}]: ((${key}, ${name}) => ${set})(${names.runtime}.lastKey())`;
    });
    return true;
  }

  #addConstructor(unit: Unit, node: Node): boolean {
    const { names } = this.#context;
    if (!canEnclose(node)) return false;
    const plan = this.#planFor(node);
    const name = names.fresh("self");
    plan.variables.push(name);
    plan.staticSetUp.push(js`${name} = this`);
    // A base class's field initialisers run before its constructor's body, and the calls that they make could see or
    // overwrite the machine's `callee`. So an added first field joins the chain, and keeps it for the constructor.
    const runsCode = ({ type, static: isStatic, value }: Node): boolean =>
      /Property/.test(type) && !isStatic && !!value && !isInert(value);
    const field = !node.superClass && statementsOf(node.body).some(runsCode) ? names.fresh("chain") : undefined;
    if (field) plan.fields.push(js`#${field} = ${names.join}(${name}); `);
    this.#compileAs(unit, name, field ? { chain: js`this.#${field}` } : {});
    return true;
  }

  #addClassMethod(unit: Unit, method: Node): boolean {
    const { names } = this.#context;
    const isPrivate = method.key.type === "PrivateIdentifier";
    const holder = method.static ? "this" : "this.prototype";
    const members = statementsOf(method.parent);
    const later = members
      .slice(members.indexOf(method) + 1)
      .filter((other) => other.kind && other.static === method.static);
    const mayBeReplaced = later.some((other) => method.computed || mayDefine(other, keyName(method.key)));
    // A later generator of the same name would be taken for this one, marked or not.
    const isTwin = (other: Node): boolean =>
      !other.computed && !!other.value?.generator && keyName(other.key) === keyName(method.key);
    if (unit.node.generator && !method.computed && later.some(isTwin)) return false;
    if (!canEnclose(method.parent.parent)) {
      if (isPrivate || method.computed || unit.node.generator) return false;
      this.#compileEnrolled(unit);
      this.#planFor(method.parent.parent).staticSetUp.push(
        js`${names.runtime}.enroll(${holder}, ${quote(keyName(method.key))})`,
      );
      return true;
    }
    const plan = this.#planFor(method.parent.parent);
    const name = names.fresh("self");
    plan.variables.push(name);
    this.#compileAs(unit, name);
    const key = isPrivate ? "" : this.#memberKey(method);
    const read = mayBeReplaced ? js`${names.runtime}.own(${holder}, ${key})` : js`${holder}[${key}]`;
    const set = this.#set(name, unit.node, isPrivate ? js`this.#${method.key.name}` : read);
    (isPrivate && !method.static ? plan.instanceSetUp : plan.staticSetUp).push(set);
    return true;
  }

  /** A class member's key. A computed one is kept in a variable as it is evaluated. */
  #memberKey(member: Node): string {
    const { names, printer } = this.#context;
    if (!member.computed) return quote(keyName(member.key));
    if (!canEnclose(member.parent.parent)) return '""';
    const name = names.fresh("key");
    this.#planFor(member.parent.parent).variables.push(name);
    printer.wrap(member.key, (key) => js`${name} = ${names.runtime}.key((${key}))`);
    return name;
  }

  #planFor(node: Node): ClassPlan {
    const { names, printer } = this.#context;
    const known = this.#classes.get(node);
    if (known) return known;
    const plan: ClassPlan = { variables: [], staticSetUp: [], instanceSetUp: [], fields: [] };
    this.#classes.set(node, plan);
    // These come first, before any initialiser can call or replace a method.
    printer.replace(node.body, () => [
      "{ ",
      plan.staticSetUp.length > 0 ? js`static { ${list(plan.staticSetUp)}; } ` : "",
      plan.fields,
      plan.instanceSetUp.length > 0 ? js`#${names.fresh("methods")} = void (${list(plan.instanceSetUp)}); ` : "",
      printer.splice(node.body, node.body.start + 1),
    ]);
    if (node.type === "ClassDeclaration") {
      const statement = node.parent.type.startsWith("Export") ? node.parent : node;
      printer.replace(statement, (code) => js`let ${list(plan.variables)}; ${code()}`);
    } else if (canEnclose(node)) this.#enclose(node, plan.variables, (code) => code);
    return plan;
  }

  /** Declares variables at the top of the function or file around a node, if that evaluates the node at most once. */
  #declareAround(node: Node, variables: string[]): boolean {
    let outer = node.parent;
    while (outer.parent && !isFunction(outer.parent)) {
      if (isLoop(outer) || isClass(outer) || /^(With|TSModule)/.test(outer.type)) return false;
      outer = outer.parent;
    }
    if (outer.type !== "Program" && outer.type !== "BlockStatement") return false;
    this.#context.printer.prepend(outer, js`var ${variables.join(", ")}; `);
    return true;
  }

  /** Gives a function or class expression variables of its own, and the name that it would have had where it was. */
  #enclose(node: Node, variables: string[], assign: (code: Code) => Code): void {
    const { names, printer } = this.#context;
    const key = node.id ? undefined : this.#inferredName(wrapped(node));
    const isComputed = key === names.local("key");
    const isDeclared =
      isFunction(node) && !isComputed && !isFunction(node.parent) && this.#declareAround(node, variables);
    printer.replace(node, (inner) => {
      const code = assign(key ? named(key, inner()) : js`(0, ${inner()})`);
      if (isDeclared) return js`(${code})`;
      return isComputed
        ? js`(((${list([key as string, ...variables])}) => (${code}))(${names.runtime}.lastKey()))`
        : js`(((${list(variables)}) => (${code}))())`;
    });
  }

  /** The code for the name that an anonymous function or class takes from its place, if it takes one. */
  #inferredName(node: Node): string | undefined {
    const { names, printer } = this.#context;
    const { parent } = node;
    const nameOf = (target: Node): string | undefined =>
      target.type === "Identifier" ? quote(target.name) : undefined;
    switch (parent.type) {
      case "VariableDeclarator":
        return nameOf(parent.id);
      case "AssignmentPattern":
        return nameOf(parent.left);
      case "AssignmentExpression":
        // `(f) = () => {}`, with the target in parentheses, does not name the function.
        return /^(\|\||&&|\?\?)?=$/.test(parent.operator) && parent.left.start === parent.start
          ? nameOf(parent.left)
          : undefined;
      case "ExportDefaultDeclaration":
        return '"default"';
      case "PropertyDefinition":
      case "AccessorProperty":
        return parent.value === node ? this.#memberKey(parent) : undefined;
      case "Property":
        if (parent.value !== node) return undefined;
        if (!parent.computed) return keyName(parent.key) === "__proto__" ? undefined : quote(keyName(parent.key));
        printer.replace(
          parent,
          () => js`[${names.runtime}.key((${printer.print(parent.key)}))]: ${printer.print(node)}`,
        );
        return names.local("key");
      default:
        return undefined;
    }
  }
}

/**
 * Whether a class can have variables of its own. An expression cannot move into an arrow function if it awaits or
 * yields.
 */
function canEnclose(node: Node): boolean {
  if (node.type === "ClassDeclaration") return !node.decorators?.length;
  const keys = statementsOf(node.body).map((member) => (member.computed ? member.key : null));
  return ![node.superClass, ...keys].some((part) => part && pauses(part));
}

function mayDefine({ type, computed, key }: Node, name: string): boolean {
  return type === "SpreadElement" || computed || keyName(key) === name;
}

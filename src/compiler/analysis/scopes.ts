import { childrenOf, isArrow, isClass, isFunction, isLoop, type Node, targetsOf, unwrap } from "../ast.ts";

export type BindingKind = "var" | "let" | "const" | "param" | "function" | "import" | "self" | "other";

/** A declared name. */
export interface Binding {
  readonly name: string;
  readonly kind: BindingKind;
  readonly scope: Scope;
  readonly id: Node;
  /** The offset from which it is initialised. */
  readonly readyAt: number;
  /** What its declaration sets it to. */
  readonly value: Node | undefined;
  redeclared: boolean;
  /** Whether it is a `var` in a loop, which its declaration sets again and again. */
  readonly repeats: boolean;
  readonly references: Reference[];
  /** Assignments, its declaration aside. */
  readonly writes: Node[];
}

export interface Reference {
  readonly node: Node;
  readonly scope: Scope;
}

export interface Scope {
  readonly node: Node;
  readonly parent: Scope | undefined;
  readonly owner: Unit;
  readonly bindings: Map<string, Binding>;
}

/** Code with variables of its own: a function, the program, a namespace, a static block or a field's initialiser. */
export class Unit {
  readonly node: Node;
  readonly parent: Unit | undefined;
  /** Its scopes, the outermost first. */
  readonly scopes: Scope[] = [];
  /** The uses of `this`, `arguments`, `new.target` and `super` in it and in its arrow functions. */
  readonly lexical: Record<"this" | "arguments" | "newTarget" | "super", Node[]> = {
    this: [],
    arguments: [],
    newTarget: [],
    super: [],
  };
  readonly varDeclarations: Node[] = [];
  /** Its own direct `eval`, its own `with`, or a `with` around it: names cannot be resolved. */
  dynamic: "eval" | "with" | undefined;
  /** Whether a direct `eval` anywhere in it could reach its variables. */
  containsEval = false;
  /** Whether `yield` is a name in it. */
  namesYield = false;
  /** Whether it is an arrow function that assigns `arguments`, or means a declared variable by that name. */
  rebindsArguments = false;
  /** Whether a parameter's initialiser means an outer variable by a name that the body declares. */
  shadowsInitialiser = false;
  /** Whether it declares a function inside a block, which sloppy code hoists twice. */
  hasBlockFunction = false;

  constructor(node: Node, parent: Unit | undefined) {
    this.node = node;
    this.parent = parent;
  }
}

/** Whether a function other than its own uses a variable. */
export function isCaptured({ references, scope }: Binding): boolean {
  return references.some((reference) => reference.scope.owner !== scope.owner);
}

/** Whether an identifier is a use of a variable, given that it does not declare one. */
function isReference(node: Node): boolean {
  const { parent } = node;
  if (parent.property === node || parent.key === node) return !!parent.computed;
  if (parent.label === node || parent.id === node || parent.type === "MetaProperty") return false;
  return parent.type === "ExportSpecifier" ? parent.local === node : parent.type !== "ImportSpecifier";
}

function isInLoop(node: Node, unit: Unit): boolean {
  for (let outer = node; outer !== unit.node; outer = outer.parent) if (isLoop(outer)) return true;
  return false;
}

/** Who declares and who uses each name in a program. */
export class Scopes {
  /** Every function, outer ones first. */
  readonly functions: Map<Node, Unit> = new Map();
  /** The names that are used and never declared. */
  readonly globals: Set<string> = new Set();
  readonly program: Unit;
  readonly #byNode = new Map<Node, Scope>();
  readonly #resolved = new Map<Node, Binding>();
  readonly #references: Reference[] = [];
  readonly #written = new Set<Node>();
  #withDepth = 0;

  constructor(program: Node) {
    const scope = this.#openUnit(program, undefined);
    this.program = scope.owner;
    this.#visitChildren(program, scope);
    for (const reference of this.#references) {
      this.#resolve(reference);
      const { node } = reference;
      if (node.name === "arguments" && (this.#resolved.has(node) || this.#written.has(node))) {
        this.#lexically(reference.scope, (unit) => (unit.rebindsArguments = isArrow(unit.node)));
      }
    }
  }

  /** The binding that an identifier uses or declares. Undefined for a global. */
  bindingOf(identifier: Node): Binding | undefined {
    return this.#resolved.get(identifier);
  }

  /** What a block, loop, switch or catch clause declares. */
  declaredBy(node: Node): Binding[] {
    return [...(this.#byNode.get(node)?.bindings.values() ?? [])];
  }

  /** Whether a name means anything just outside a scope. */
  isVisibleOutside(name: string, { parent }: Scope): boolean {
    if (!parent) return this.globals.has(name);
    return parent.bindings.has(name) || this.isVisibleOutside(name, parent);
  }

  /** Whether a binding keeps its first value for good. */
  isConstant(binding: Binding | undefined): binding is Binding {
    if (!binding || binding.kind === "import" || binding.redeclared || binding.writes.length > 0) return false;
    if (binding.repeats && binding.references.some(({ scope }) => scope.owner !== binding.scope.owner)) return false;
    const { containsEval, lexical } = binding.scope.owner;
    return !containsEval && !(binding.kind === "param" && lexical.arguments.length > 0);
  }

  #open(node: Node, parent: Scope | undefined, owner = parent?.owner as Unit): Scope {
    const scope: Scope = { node, parent, owner, bindings: new Map() };
    owner.scopes.push(scope);
    this.#byNode.set(node, scope);
    return scope;
  }

  #openUnit(node: Node, parent: Scope | undefined): Scope {
    const unit = new Unit(node, parent?.owner);
    if (this.#withDepth > 0) unit.dynamic = "with";
    return this.#open(node, parent, unit);
  }

  #declare(pattern: Node | null, kind: BindingKind, scope: Scope, readyAt = 0, value?: Node | null): void {
    for (const id of targetsOf(pattern)) {
      const { name } = id;
      if (name === "yield") this.#noteYield(scope);
      let binding = scope.bindings.get(name);
      if (binding) binding.redeclared = true;
      else {
        const direct = id === pattern && value ? unwrap(value) : undefined;
        const repeats = kind === "var" && isInLoop(id, scope.owner);
        const uses = { redeclared: false, references: [], writes: [] };
        binding = { name, kind, scope, id, readyAt, value: direct, repeats, ...uses };
        scope.bindings.set(name, binding);
      }
      this.#resolved.set(id, binding);
    }
  }

  #noteYield({ owner }: Scope): void {
    for (let unit: Unit | undefined = owner; unit; unit = unit.parent) unit.namesYield = true;
  }

  /** Runs `mark` on a unit and, through arrow functions, on those whose `this` it shares. */
  #lexically(scope: Scope, mark: (unit: Unit) => unknown): void {
    for (let unit: Unit | undefined = scope.owner; unit; unit = isArrow(unit.node) ? unit.parent : undefined)
      mark(unit);
  }

  #visitChildren(node: Node, scope: Scope): void {
    for (const child of childrenOf(node)) this.#visit(child, scope);
  }

  #visit(node: Node, scope: Scope): void {
    const { owner } = scope;
    if (node.declare) return;
    if (isFunction(node)) this.#visitFunction(node, scope);
    else if (isClass(node)) {
      if (node.type === "ClassDeclaration") this.#declare(node.id, "other", scope, 0, node);
      const inner = this.#open(node, scope);
      this.#declare(node.id, "self", inner, 0, node);
      this.#visitChildren(node, inner);
    } else if (node.type === "PropertyDefinition" || node.type === "AccessorProperty") {
      for (const child of childrenOf(node))
        this.#visit(child, child === node.value ? this.#openUnit(node, scope) : scope);
    } else if (node.type === "StaticBlock" || node.type === "TSModuleBlock") {
      this.#visitChildren(node, this.#openUnit(node, scope));
    } else if (node.type === "SwitchStatement") {
      this.#visit(node.discriminant, scope);
      const inner = this.#open(node, scope);
      for (const clause of node.cases) this.#visit(clause, inner);
    } else if (node.type === "WithStatement") {
      owner.dynamic = "with";
      this.#withDepth++;
      this.#visitChildren(node, scope);
      this.#withDepth--;
    } else {
      const opens = /^(BlockStatement|CatchClause|For(In|Of)?Statement)$/.test(node.type);
      const inner = opens ? this.#open(node, scope) : scope;
      this.#note(node, inner);
      this.#visitChildren(node, inner);
    }
  }

  #visitFunction(node: Node, outer: Scope): void {
    let parent = outer;
    if (node.type === "FunctionDeclaration") {
      this.#declare(node.id, "function", outer, 0, node);
      if (outer !== outer.owner.scopes[0] || /^(If|Labeled)Statement$/.test(node.parent.type))
        this.#hoistTwice(node, outer);
    } else if (node.id) {
      parent = { node, parent: outer, owner: outer.owner, bindings: new Map() };
      this.#declare(node.id, "self", parent, 0, node);
    }
    const scope = this.#openUnit(node, parent);
    this.functions.set(node, scope.owner);
    for (const parameter of node.params) this.#declare(parameter, "param", scope, parameter.end);
    for (const parameter of node.params) this.#visit(parameter, scope);
    if (node.body.type === "BlockStatement") this.#visitChildren(node.body, scope);
    else this.#visit(node.body, scope);
  }

  /** In sloppy code, a function in a block also sets a `var`. Whatever else has its name is then no constant. */
  #hoistTwice({ id }: Node, scope: Scope): void {
    scope.owner.hasBlockFunction = true;
    const stray = { ...id };
    this.#written.add(stray);
    this.#references.push({ node: stray, scope: scope.owner.scopes[0] });
  }

  /** Takes what one node declares, uses or assigns. */
  #note(node: Node, scope: Scope): void {
    const { owner } = scope;
    switch (node.type) {
      case "Identifier":
      case "JSXIdentifier":
        if (node.name === "yield" && isReference(node)) this.#noteYield(scope);
        if (this.#resolved.has(node) || !isReference(node)) break;
        if (node.name === "arguments") this.#lexically(scope, (unit) => unit.lexical.arguments.push(node));
        if (node.name === "this") this.#lexically(scope, (unit) => unit.lexical.this.push(node));
        this.#references.push({ node, scope });
        break;
      case "LabeledStatement":
        if (node.label?.name === "yield") this.#noteYield(scope);
        break;
      case "ThisExpression":
        this.#lexically(scope, (unit) => unit.lexical.this.push(node));
        break;
      case "Super":
        this.#lexically(scope, (unit) => unit.lexical.super.push(node));
        break;
      case "MetaProperty":
        if (node.meta.name === "new") this.#lexically(scope, (unit) => unit.lexical.newTarget.push(node));
        break;
      case "CallExpression":
        if (unwrap(node.callee).name !== "eval" || node.optional) break;
        // In an arrow function, `eval` can also read the `this` and `arguments` of the function around it. Compiling
        // that function could change them, so it runs atomically too.
        this.#lexically(scope, (unit) => (unit.dynamic = "eval"));
        for (let unit: Unit | undefined = owner; unit; unit = unit.parent) unit.containsEval = true;
        break;
      case "VariableDeclaration":
        this.#declareVariables(node, scope);
        break;
      case "CatchClause":
        this.#declare(node.param, "let", scope, node.param?.end);
        break;
      case "ImportSpecifier":
      case "ImportDefaultSpecifier":
      case "ImportNamespaceSpecifier":
        this.#declare(node.local, "import", scope);
        break;
      case "TSEnumDeclaration":
      case "TSModuleDeclaration":
      case "TSImportEqualsDeclaration":
        this.#declare(node.id, "other", scope);
        break;
      case "AssignmentExpression":
      case "ForInStatement":
      case "ForOfStatement":
      case "UpdateExpression":
        for (const target of targetsOf(node.left ?? node.argument)) this.#written.add(target);
        break;
    }
  }

  #declareVariables(node: Node, scope: Scope): void {
    const { kind, parent } = node;
    const isVar = kind === "var";
    if (isVar) scope.owner.varDeclarations.push(node);
    for (const { id, init, end } of node.declarations) {
      const readyAt = parent.left === node ? parent.right.end : end;
      const known = isVar || kind === "let" || kind === "const" ? kind : "other";
      this.#declare(id, known, isVar ? scope.owner.scopes[0] : scope, readyAt, init);
      // In `catch (e) { var e = 1; }`, the initialiser assigns the catch parameter, which is then no constant.
      for (let inner = scope; isVar && inner !== scope.owner.scopes[0]; inner = inner.parent as Scope) {
        for (const { name } of inner.node.type === "CatchClause" ? targetsOf(id) : []) {
          const parameter = inner.bindings.get(name);
          if (parameter) parameter.redeclared = true;
        }
      }
    }
  }

  #resolve(reference: Reference): void {
    const { node } = reference;
    for (let scope: Scope | undefined = reference.scope; scope; scope = scope.parent) {
      const binding = scope.bindings.get(node.name);
      // A function has `arguments` of its own, which hide any variable by that name further out.
      if (!binding && node.name === "arguments" && isFunction(scope.node) && !isArrow(scope.node)) return;
      if (!binding) continue;
      const inParameters = isFunction(scope.node) && node.start < scope.node.body.start;
      if (inParameters && binding.kind !== "param" && binding.kind !== "self") {
        scope.owner.shadowsInitialiser = true;
        continue;
      }
      this.#resolved.set(node, binding);
      binding.references.push(reference);
      if (this.#written.has(node)) binding.writes.push(node);
      return;
    }
    this.globals.add(node.name);
  }
}

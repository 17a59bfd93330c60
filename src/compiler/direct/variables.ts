import { type Binding, isCaptured } from "../analysis/scopes.ts";
import { contains, isAnonymous, type Node, wrapped } from "../ast.ts";
import { at, type Code, js, list, named, quote } from "../emit/code.ts";
import type { Context } from "../emit/context.ts";
import { isSetFirst, type Numeric, numericOf } from "./numbers.ts";
import { needsBox } from "./plan.ts";

/** A variable of the code that resumes. It is saved when that suspends. */
interface Slot {
  readonly numeric: Numeric;
  /** What follows its name where it is declared. */
  readonly declaration: Code;
}

/**
 * The variables of some code in direct style. Those of its blocks move to its top, so that one list saves them all. But
 * a closure must capture a new variable each time that its block runs. So for a captured variable, the one at the top
 * is the "original", and the block declares a copy of it.
 */
export class Variables {
  readonly slots: Map<string, Slot> = new Map();
  /** The temporaries that are not saved. */
  readonly passing: Set<string> = new Set();
  /** Hears of each slot that is taken into use. */
  onUse: ((name: string) => void) | undefined;
  readonly #context: Context;
  readonly #used = { t: 0, n: 0, u: 0 };
  /** The slot of each variable that closures keep. */
  readonly #originals = new Map<Binding, string>();

  constructor(context: Context) {
    this.#context = context;
  }

  /** A temporary that is free until the `reusing` around it ends. */
  temporary(lasting: boolean, numeric: Numeric = "no"): string {
    const pool = !lasting ? "u" : numeric === "no" ? "t" : "n";
    const name = this.#context.names.local(`${pool}${this.#used[pool]++}`);
    if (lasting) this.#use(name, { numeric, declaration: numeric === "no" ? "" : " = 0" });
    else this.passing.add(name);
    return name;
  }

  /** Runs `emit`, and then frees the temporaries that it took. */
  reusing(emit: () => void): void {
    const used = { ...this.#used };
    emit();
    Object.assign(this.#used, used);
  }

  /** Adds a variable of the function itself. */
  addOwn(binding: Binding): void {
    this.#use(binding.name, this.#slotFor(binding));
  }

  /** Has all uses of a variable go to its box, and gives the expression that makes the box. */
  box(binding: Binding, content: Code = "void 0"): Code {
    const isInSignature = content !== "void 0";
    this.#rewrite(binding, `${binding.name}.value`, (node) => node !== binding.id || !isInSignature);
    return js`${binding.name} = { value: ${content} }`;
  }

  /** Moves a block's variable to the top. Gives the statement that the block is to run first, if there is one. */
  move(binding: Binding): Code | undefined {
    const { names, scopes } = this.#context;
    const { name, scope } = binding;
    if (isCaptured(binding)) {
      const original = this.temporary(true);
      this.#originals.set(binding, original);
      // The head of a `for` works on the original.
      if (scope.node.type === "ForStatement")
        this.#rewrite(binding, original, (node) => !contains(scope.node.body, node));
      return needsBox(binding) ? js`${original} = ${this.box(binding)}; ` : undefined;
    }
    const slot = this.#slotFor(binding);
    const isHidden = scopes.isVisibleOutside(name, scope);
    const rival = this.slots.get(name);
    // Blocks that follow each other share the slots of the names that they share.
    if (!isHidden && (!rival || rival.numeric === slot.numeric)) this.#use(name, slot);
    else if (binding.references.some(({ node }) => node.type !== "Identifier" || node.parent.operator === "delete")) {
      this.#use(name, { numeric: "no", declaration: "" }, true);
    } else {
      const renamed = slot.numeric === "no" ? this.temporary(true) : names.fresh(name);
      this.#use(renamed, slot);
      this.#rewrite(binding, renamed, () => true);
    }
    return undefined;
  }

  /** Declares a block's own copies of those of its variables that closures keep. */
  declareCopies(bindings: readonly Binding[]): Code {
    const copies = bindings.filter(isCaptured).map((each) => js`${each.name} = ${this.#originals.get(each) as string}`);
    return copies.length > 0 ? js`let ${list(copies)}; ` : "";
  }

  /**
   * A declaration initialises only the block's copy. This gives the statement that stores the value in the original,
   * which is what a suspension saves.
   */
  keep(binding: Binding | undefined): Code {
    const original = binding && this.#originals.get(binding);
    if (!original || needsBox(binding) || binding.scope.node.type === "ForStatement") return "";
    return js`${original} = ${binding.name}; `;
  }

  /** The declarators of all variables but those that are `declared` already. */
  declarators(declared: readonly string[] = []): Code[] {
    const slots = [...this.slots].filter(([name]) => !declared.includes(name));
    return [...slots.map(([name, { declaration }]) => [name, declaration]), ...this.passing];
  }

  #use(name: string, slot: Slot, replaces = false): void {
    if (replaces || !this.slots.has(name)) this.slots.set(name, slot);
    this.onUse?.(name);
  }

  #slotFor(binding: Binding): Slot {
    const numeric = numericOf(binding, this.#context.points);
    const type = binding.kind !== "param" && binding.id.typeAnnotation;
    return { numeric, declaration: [type || "", numeric !== "no" && isSetFirst(binding) ? " = 0" : ""] };
  }

  /** Has the printer write `text` for a variable, wherever `applies` says. */
  #rewrite({ name, id, references }: Binding, text: string, applies: (node: Node) => boolean): void {
    const { printer } = this.#context;
    for (const node of [id, ...references.map((reference) => reference.node)].filter(applies)) {
      const { parent } = wrapped(node);
      // A function that is called out of a box must not get the box for its `this`.
      const isCalled = text.includes(".") && (parent.callee ?? parent.tag) === wrapped(node);
      printer.replace(node, () => [at(node.start), isCalled ? `(0, ${text})` : text]);
      const gives = /^(\|\||&&|\?\?)?=$/.test(parent.operator ?? "=") && parent.start === node.start;
      const value =
        (parent.id ?? parent.left) === node && gives && !parent.body ? (parent.init ?? parent.right) : undefined;
      if (value && isAnonymous(value)) printer.replace(value, (code) => js`(${named(quote(name), code())})`);
    }
  }
}

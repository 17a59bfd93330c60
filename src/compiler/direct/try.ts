import type { Node } from "../ast.ts";
import { type Code, js } from "../emit/code.ts";
import { caught } from "../emit/iteration.ts";
import type { Adder } from "./adder.ts";
import { type Jump, leaves, type Route } from "./jumps.ts";

/** How the code before a `finally` block has ended. The numbers above these stand for its jumps. */
const NORMALLY = 0;
const BY_THROWING = 1;

/**
 * Rewrites a `try`. Its `catch` and `finally` blocks move out behind it, where resuming can reach them without a throw.
 */
export function addTry(adder: Adder, node: Node): void {
  const guarded = (): void => (node.handler ? addCatch(adder, node.block, node.handler) : adder.add(node.block));
  if (node.finalizer) addFinally(adder, node, guarded);
  else guarded();
}

function addCatch(adder: Adder, block: Node, handler: Node): void {
  const { frame } = adder;
  const { context } = frame;
  const { names, scopes } = context;
  const [done, error] = [names.fresh("done"), names.local("error")];
  const kept = frame.variables.temporary(false);
  const both = (): void => {
    frame.compound(() => [
      js`try { ${frame.attempt(() => adder.add(block))}break ${done}; } `,
      js`catch (${error}) { ${kept} = ${caught(context, error)}; } `,
    ]);
    frame.scope(scopes.declaredBy(handler), () => {
      if (handler.param) adder.assign(handler.param, kept);
      adder.add(handler.body);
    });
  };
  frame.compound(() => js`${done}: { ${frame.sequence(both)}} `);
}

function addFinally(adder: Adder, node: Node, guarded: () => void): void {
  const { frame } = adder;
  const { names } = frame.context;
  const [label, error] = [names.fresh("finally"), names.local("error")];
  const [ending, outcome] = [frame.variables.temporary(true), frame.variables.temporary(true)];
  const delayed: Jump[] = [];
  const delay: Route = (jump, onward) => {
    if (!leaves(jump, node)) return onward();
    const { target, value } = jump;
    const isSame = (other: Jump): boolean =>
      other.target === target && other.node.type === jump.node.type && !other.value === !value;
    if (!delayed.some(isSame)) delayed.push({ ...jump, value: value && outcome });
    const number = BY_THROWING + 1 + delayed.findIndex(isSame);
    return js`{ ${value ? js`${outcome} = (${value}); ` : ""}${ending} = ${number}; break ${label}; }`;
  };
  frame.compound(
    (): Code => [
      js`${label}: try { ${frame.jumps.through(delay, () => frame.attempt(guarded))}${ending} = ${NORMALLY}; } `,
      js`catch (${error}) { ${outcome} = ${names.runtime}.failed(${names.chain}, ${error}); ${ending} = ${BY_THROWING}; } `,
    ],
  );
  adder.add(node.finalizer);
  frame.plain([
    js`if (${ending} === ${BY_THROWING}) throw ${outcome}; `,
    delayed.map((jump, i) => js`if (${ending} === ${BY_THROWING + 1 + i}) ${frame.jumps.print(jump)} `),
  ]);
}

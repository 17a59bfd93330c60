/*
 * A resumed function reads its variables from an array, so the optimiser must assume that they hold any type. A loop
 * that changes a number in such a variable would then allocate it on the heap in every iteration. So after resuming, a
 * variable that is sure to be a number gets `x = +x`. One that is likely to be gets that behind a `typeof` test, whose
 * other branch calls `same`: the optimiser drops that branch for as long as it has never run.
 */

import type { Points } from "../analysis/points.ts";
import { type Binding, isCaptured } from "../analysis/scopes.ts";
import { contains, isFunction, isLoop, type Node, unwrap } from "../ast.ts";
import { type Code, js } from "../emit/code.ts";
import type { Names } from "../emit/names.ts";

/** A variable is sure to hold a number, or is likely to, or neither. */
export type Numeric = "sure" | "likely" | "no";

const ARITHMETIC = /^([-+*/%&|^]|\*\*|<<|>>>?)=?$/;

function isArithmetic({ parent }: Node): boolean {
  if (parent.type === "UpdateExpression" || ARITHMETIC.test(parent.operator ?? "")) return true;
  const value = parent.operator === "=" ? unwrap(parent.right) : undefined;
  return !!value && (ARITHMETIC.test(value.operator ?? "") || value.callee?.object?.name === "Math");
}

/** Whether a node is in the repeated part of a loop that has no other inside it. */
function isInInnermostLoop(node: Node, points: Points): boolean {
  let loop = node.parent;
  while (!isFunction(loop) && !(isLoop(loop) && !contains(loop.init, node))) loop = loop.parent;
  return isLoop(loop) && !points.hasLoop(loop.body);
}

/** Whether a variable is given its first value before anything can read it. */
export function isSetFirst({ kind, id, value, readyAt, references, redeclared, scope }: Binding): boolean {
  if (kind !== "var") return kind === "let" && !!value;
  const declaration = id.parent.parent;
  const statement = declaration.parent.init === declaration ? declaration.parent : declaration;
  const reach = statement.parent.type === "BlockStatement" ? statement.parent : statement;
  const isAfter = ({ node, scope: { owner } }: Binding["references"][number]): boolean =>
    owner === scope.owner && node.start >= readyAt && contains(reach, node);
  return !!value && !redeclared && references.every(isAfter);
}

export function numericOf(binding: Binding, points: Points): Numeric {
  const { value, writes, kind } = binding;
  if (kind === "const" || isCaptured(binding) || value?.quasis || typeof value?.value === "string") return "no";
  if (!writes.some((write) => isArithmetic(write) && isInInnermostLoop(write, points))) return "no";
  const isCounter =
    typeof value?.value === "number" && writes.every(({ parent }) => parent.type === "UpdateExpression");
  return isCounter && isSetFirst(binding) ? "sure" : "likely";
}

/** The expressions that show the engine which variables hold numbers. */
export function showNumbers({ runtime }: Names, variables: Iterable<[name: string, Numeric]>): Code[] {
  return [...variables].flatMap(([name, numeric]) => {
    if (numeric === "no") return [];
    return [
      numeric === "sure"
        ? js`${name} = +${name}`
        : js`${name} = typeof ${name} === "number" ? +${name} : ${runtime}.same(${name})`,
    ];
  });
}

/*
 * A call such as `list.map(callback)` gets a loop of its own, in a helper that only this place calls. The engine can then
 * fit the loop to the callback and merge both into the caller, as it does with the built-in method. The helper hands
 * whatever is no plain array to the runtime. `SiteLoop` in scheduler/runtime/arrays.ts has its parameters.
 */

import { calleeOf, methodName } from "../analysis/callees.ts";
import { isFunction, type Node, unwrap } from "../ast.ts";
import { at, js } from "./code.ts";
import type { Context } from "./context.ts";

/** What a method does with each `answer` of its callback, and what it returns at the end. */
const METHODS: Record<string, [absorb: string, end: string]> = {
  forEach: ["", ""],
  map: ["result[index] = answer;", "result"],
  filter: ["if (answer) result.push(item);", "result"],
  some: ["if (answer) return true;", "false"],
  every: ["if (!answer) return false;", "true"],
  find: ["if (answer) return item;", ""],
  findIndex: ["if (answer) return index;", "-1"],
  reduce: ["result = answer;", "result"],
};

/** A loop whose callback only computes counts the budget once in this many items. So a short list never suspends. */
const STRIDE = 256;

/** Writes the helper for a call, and gives its name, if the call is one for it. */
export function arrayLoopFor(context: Context, call: Node): string | undefined {
  const { names, costs, preamble } = context;
  const { runtime } = names;
  const callee = calleeOf(call);
  const method = methodName(callee) ?? "";
  const args = call.arguments ?? [];
  const fits = args.length === 1 || (args.length === 2 && method === "reduce");
  if (context.development || !Object.hasOwn(METHODS, method) || !fits) return undefined;
  if (args.some(({ type }) => type === "SpreadElement") || /Literal|Object/.test(args[0].type)) return undefined;

  const name = names.fresh(method);
  const [absorb, end] = METHODS[method];
  const reduces = method === "reduce";
  const startsWithItem = reduces && args.length === 1;
  const declines = `method !== ${runtime}.${method} || !${runtime}.fits(list, callback)${startsWithItem ? " || !(0 in list)" : ""}`;
  const start = [
    `if (${declines}) return ${runtime}.forward(chain, method, list, callback${args.length > 1 ? ", result" : ""}); `,
    `length = list.length; index = ${startsWithItem ? "1; result = list[0]" : "0"}; `,
    method === "map" || method === "filter"
      ? `if ((result = list.constructor) !== ${runtime}.Array) return ${runtime}.withSpecies(chain, method, list, callback, result, length); ` +
        `result = ${method === "map" ? "new result(length)" : "[]"}; `
      : "",
  ];

  const callback = unwrap(args[0]);
  const isPlain = isFunction(callback) && costs.isPlain(callback);
  const keepsItem = method === "filter" || method === "find";
  const given = `${reduces ? "result, " : ""}${keepsItem ? "item = " : ""}list[index], index, list`;
  const ask = isPlain ? `callback(${given})` : `callback(${given.replace(/list$/, "(chain.callee = callback, list)")})`;
  const stops = isPlain ? `index % ${STRIDE} === ${STRIDE - 1} && ${runtime}.spends(chain)` : `${runtime}.interrupts(chain, answer)`;
  const pause = `${runtime}.pauseLoop(${name}, method, list, callback, result, index, length, answer${keepsItem ? ", item" : ""})`;
  preamble.add([
    at((callee.property ?? callee).start),
    js`function ${name}(chain, method, list, callback, result, index, length) { if (!index) { ${start}} `,
    `for (var answer, item; index < length; index++) ${method.startsWith("find") ? "" : "if (index in list) "}`,
    `{ answer = ${ask}; if (${stops}) return ${pause}; ${absorb} } return ${end}; } `,
  ]);
  return name;
}

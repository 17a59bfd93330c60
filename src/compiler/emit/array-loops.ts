/*
 * A call such as `list.map(callback)` gets a loop of its own, in a helper that only this place calls. The engine can
 * then fit the loop to the callback and merge both into the caller, as it does with the built-in method. The helper
 * hands whatever is no plain array to the runtime. `SiteLoop` in scheduler/runtime/arrays.ts has its parameters.
 */

import { arrayCallbackOf, calleeOf, methodName } from "../analysis/callees.ts";
import { COST } from "../analysis/costs.ts";
import { isFunction, type Node, parametersOf } from "../ast.ts";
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

/** The built-in method sorts a list of up to this many items, if the comparator only computes. */
const SHORT = 63;

function shortSort({ names, preamble }: Context): string {
  const { runtime, invoke } = names;
  const name = names.fresh("sort");
  const isShort = `method === ${runtime}.sort && ${runtime}.Array.isArray(list) && list.length <= ${SHORT}`;
  const sorted = `${isShort} ? ${invoke}(method, list, callback) : ${runtime}.forward(chain, method, list, callback)`;
  preamble.add(`function ${name}(chain, method, list, callback) { return ${sorted}; } `);
  return name;
}

/** Writes the helper for a call, and gives its name, if the call is one for it. */
export function arrayLoopFor(context: Context, call: Node): string | undefined {
  const { names, costs, preamble } = context;
  const { runtime } = names;
  const callee = calleeOf(call);
  const method = methodName(callee) ?? "";
  const callback = arrayCallbackOf(call);
  if (!callback || context.development) return undefined;

  const { arguments: args } = call;
  const known = context.callees.functionOf(callback);
  const isPlain = !!known && costs.isPlain(known);
  if (method === "sort") return isPlain ? shortSort(context) : undefined;

  const name = names.fresh(method);
  const [absorb, end] = METHODS[method];
  const reduces = method === "reduce";
  const startsWithItem = reduces && args.length === 1;
  const declines = `method !== ${runtime}.${method} || !${runtime}.Array.isArray(list)${isFunction(callback) ? "" : ' || typeof callback !== "function"'}${startsWithItem ? " || !(0 in list)" : ""}`;
  const start = [
    `if (${declines}) return ${runtime}.forward(chain, method, list, callback${args.length > 1 ? ", result" : ""}); `,
    `length = list.length; index = ${startsWithItem ? "1; result = list[0]" : "0"}; `,
    method === "map" || method === "filter"
      ? `if ((result = list.constructor) !== ${runtime}.Array) return ${runtime}.withSpecies(chain, method, list, callback, result, length); ` +
        `result = ${method === "map" ? "new result(length)" : "[]"}; `
      : "",
  ];

  const keepsItem = method === "filter" || method === "find";
  const given = [...(reduces ? ["result"] : []), `${keepsItem ? "item = " : ""}list[index]`, "index", "list"];
  const passed = context.points.passToCallback(call);
  if (passed) {
    // It gets as many arguments as it has parameters, and then the pass. The item is read in any case.
    const { length } = parametersOf(passed);
    const dropped = given.splice(length).filter((code) => code.endsWith("]"));
    given.push(...Array(length - given.length).fill("void 0"), `(${[...dropped, "chain"].join(", ")})`);
  } else if (!isPlain) given[given.length - 1] = "(chain.callee = callback, list)";
  const ask = `callback(${given.join(", ")})`;
  const stops = isPlain
    ? `(index & ${STRIDE - 1}) === ${STRIDE - 1} && ${runtime}.spends(chain)`
    : `(chain.signal || (chain.budget -= ${COST.quickCalls}) <= 0) && ${runtime}.interrupts(chain, answer)`;
  const pause = `${runtime}.pauseLoop(${name}, method, list, callback, result, index, length, answer${keepsItem ? ", item" : ""})`;
  preamble.add([
    at((callee.property ?? callee).start),
    js`function ${name}(chain, method, list, callback, result, index, length) { if (!index) { ${start}} `,
    `for (var answer, item; index < length; index++) ${method.startsWith("find") ? "" : "if (index in list) "}`,
    `{ answer = ${ask}; if (${stops}) return ${pause}; ${absorb} } return ${end}; } `,
  ]);
  return name;
}

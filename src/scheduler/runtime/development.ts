/*
 * What code that is compiled for development calls around each call. It times the calls that do not join the chain, so
 * that an overrun can name the one that held the thread; and it notes where each frame suspended, for errors' stacks.
 */

import { type Frame, type Mode, machine, type Suspect, UNWINDING } from "../machine.ts";
import type { Strand } from "../strand.ts";
import type { Host } from "../types.ts";
import { Collecting, spread as spreadInProduction } from "./collections.ts";
import { asyncMethods, resumedStacks, syncMethods } from "./generators.ts";
import { standInFor } from "./natives.ts";
import { type Callback, type Chain, caught as caughtInProduction, settle, shared } from "./state.ts";

/** The place of a call. */
interface Site {
  /** The callee, as the source has it. */
  readonly callee: string;
  readonly caller: string;
  readonly file: string;
  readonly line: number;
  readonly column: number;
  /** The function that last joined the chain from here. A call of it needs no timing. */
  joined?: unknown;
}

/** A call that ran to its end off the chain. */
interface Timed {
  readonly site: Site;
  readonly name: string;
  readonly cause: Pick<Suspect, "kind" | "reason">;
  readonly start: number;
  readonly duration: number;
}

/** The calls that took at least this many ms are remembered, up to this many of them. */
const NOTABLE = 0.05;
const REMEMBERED = 256;

const timed: Timed[] = [];

/** The call that was named to the machine last, and when, if it is being timed. */
let latest: { site: Site; fn: unknown; start: number | undefined } | undefined;

/** What the machine's driver is, in a scheduler of any release. */
const engine = (): { host: Host; running?: Strand } | undefined => machine.driver as never;

/** Why a function did not join the chain, by its text. */
function causeOf(fn: unknown): Timed["cause"] {
  const text = Function.prototype.toString.call(fn);
  if ([syncMethods, asyncMethods].some((methods) => fn === methods.next || fn === methods.throw))
    return { kind: "unmarked" };
  if (/\{\s*\[native code\]\s*\}$/.test(text)) {
    const isBound = String(Object.getOwnPropertyDescriptor(fn, "name")?.value).startsWith("bound ");
    return isBound
      ? { kind: "atomic", reason: "it is bound, and not to a marked function in compiled code" }
      : { kind: "native" };
  }
  if (text.startsWith("class") && !/\bconstructor\s*\(/.test(text)) {
    return { kind: "atomic", reason: "field initialisers and inherited constructors do" };
  }
  // The compiler writes this into a marked function that it must leave as it is.
  const reason = /^[^{]*\{\s*(?:["']use \w+["'];?\s*)*["']runs atomically: (.*?)["'];/.exec(
    text.replace(/^class[\s\S]*?\bconstructor\s*\(/, ""),
  )?.[1];
  return reason ? { kind: "atomic", reason } : { kind: "unmarked" };
}

/** The place that took the most time off the chain since `since`. */
function suspect(since: number): Suspect | undefined {
  const sums = new Map<Site, Suspect>();
  for (const { site, name, cause, start, duration } of timed.splice(0)) {
    const sum = duration + (sums.get(site)?.duration ?? 0);
    if (start >= since) sums.set(site, { ...cause, name, file: site.file, line: site.line, duration: sum });
  }
  return [...sums.values()].sort((a, b) => b.duration - a.duration)[0];
}

/** Called just before a call of `fn`, which it returns. A loop or a spread gives none. */
function before(chain: Chain, site: Site, fn?: unknown): unknown {
  if (chain !== machine) return fn;
  machine.callee = null;
  latest = { site, fn, start: fn && fn === site.joined ? undefined : engine()?.host.now() };
  return fn;
}

function noteTime(site: Site, name: string): void {
  const left = machine.callee === shared.construction ? shared.constructing : machine.callee;
  const call = latest;
  machine.callee = null;
  latest = undefined;
  if (call?.site !== site || call.start === undefined) return;
  // A function that joins the chain takes itself out of `callee`.
  if (typeof left !== "function") {
    site.joined = call.fn;
    return;
  }
  const duration = (engine()?.host.now() ?? 0) - call.start;
  if (duration < NOTABLE) return;
  const cause = causeOf(left);
  // `callee` holds another function than the one called. If a stand-in handed the call to native code, the time counts.
  // Otherwise the callee was compiled for version 1, joined the chain, and left one of its own callees there.
  if (call.fn && call.fn !== left && cause.kind !== "native" && left !== syncMethods.next) return;
  if (timed.push({ site, name, cause, start: call.start, duration }) > REMEMBERED) timed.shift();
  machine.suspect = suspect;
}

/** A frame that only stands for the place at which its caller is suspended. */
class Caller implements Frame {
  declare readonly site: Site;

  constructor(site: Site) {
    this.site = site;
  }

  resume(mode: Mode, value: unknown): unknown {
    if (mode === "throw") addCallers(value, [this.site]);
    return settle(mode, value);
  }
}

/** Called with the result of that call, which it returns. */
function after(chain: Chain, site: Site, result: unknown): unknown {
  if (chain !== machine) return result;
  noteTime(site, site.callee);
  if (machine.signal & UNWINDING) machine.unwound.push(new Caller(site));
  return result;
}

/** Like the runtime's `swap`, but the stand-in times its callback. */
function swap(chain: Chain, site: Site, native: unknown): unknown {
  const standIn = chain === machine ? (standInFor(native) as Callback) : native;
  if (standIn === native || /^(call|apply)$/.test((native as Callback).name)) return standIn;
  const position = /^(from|replace)/.test((native as Callback).name) ? 1 : 0;
  // A class's methods are strict in any bundle, and so pass `this` on as it is.
  class Timing {
    standIn(...args: unknown[]): unknown {
      const callback = args[position];
      if (typeof callback === "function") args[position] = timedCallback(site, callback as Callback);
      return Reflect.apply(standIn as Callback, this, args);
    }
  }
  return Timing.prototype.standIn;
}

function timedCallback(site: Site, callback: Callback): Callback {
  class Timing {
    callback(...args: unknown[]): unknown {
      if (machine.callee !== Timing.prototype.callback) return Reflect.apply(callback, this, args);
      machine.callee = before(machine, site, callback);
      const result = Reflect.apply(callback, this, args);
      noteTime(site, callback.name || `the callback of ${site.callee}`);
      return result;
    }
  }
  return Timing.prototype.callback;
}

/** Like the runtime's `spread`, but it runs an unmarked generator too, so that the time is seen. */
function spread(chain: Chain, site: Site, source: Generator): unknown {
  const isGenerator = chain === machine && Object.prototype.isPrototypeOf.call(syncMethods, source);
  before(chain, site);
  const list = source as never;
  return after(
    chain,
    site,
    isGenerator ? new Collecting(list, source[Symbol.iterator]).run() : spreadInProduction(chain, list),
  );
}

function addLines(error: unknown, sites: Site[], prefix: string): void {
  try {
    const { stack } = error as Error;
    if (typeof stack !== "string") return;
    const lines = sites.map(({ caller, file, line, column }) =>
      stack.includes("\n    at ")
        ? `\n    at ${prefix}${caller} (${file}:${line}:${column})`
        : `\n${caller}@${file}:${line}:${column}`,
    );
    // The same rejected promise may be awaited here many times. Add the line for that `await` only once.
    if (!prefix || !stack.includes(lines[0])) (error as Error).stack = stack.trimEnd() + lines.join("");
  } catch {
    // Anything can be thrown, and whatever it is must go on its way.
  }
}

/** The errors whose stacks have been given their suspended callers. */
const completed: WeakSet<object> = /* @__PURE__ */ new WeakSet();

/** Adds the running job's suspended callers to an error's stack, after `innermost`. */
function addCallers(error: unknown, innermost: Site[]): void {
  if (Object(error) !== error || completed.has(error as object)) return;
  const frames = [engine()?.running, ...resumedStacks].flatMap((stack) => stack?.frames ?? []);
  const outer = frames.flatMap((frame) => (frame instanceof Caller ? [frame.site] : [])).reverse();
  const sites = [...innermost, ...outer].slice(0, Error.stackTraceLimit ?? 100);
  if (sites.length === 0) return;
  completed.add(error as object);
  addLines(error, sites, "");
}

function caught(chain: Chain, error: unknown): unknown {
  caughtInProduction(chain, error);
  if (chain === machine) addCallers(error, []);
  return error;
}

/**
 * Gives what to await in the place of `value`. Under a job the scheduler does the awaiting, so the JavaScript engine
 * cannot add the awaiting function to an error's stack. This adds it.
 */
function awaiting(chain: Chain, site: Site, value: unknown): unknown {
  if (chain !== machine || !(value instanceof Promise)) return value;
  return (async () => {
    try {
      return await value;
    } catch (error) {
      addLines(error, [site], "async ");
      throw error;
    }
  })();
}

function sites(file: string, places: Array<[callee: string, caller: string, line: number, column: number]>): Site[] {
  return places.map(([callee, caller, line, column]) => ({ callee, caller, file, line, column }));
}

/** What code that is compiled for development calls besides. Not for use by hand. */
export const __development2: object = { sites, before, after, swap, spread, caught, awaiting };

// Each case calls `pause(x)` from inside a construct. It gives x, and notes whether the job was suspended in it.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are sources
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { compile, createEagerScheduler, IN_A_GENERATOR, load } from "./kit.js";

const PAUSE = compile(`exports.pause = function (x) {
  "use preempt";
  const before = turns();
  for (let i = 0; i < 3; i++);
  pauses.push(turns() > before);
  return x;
};`).code;

/** Runs a function body plain and under a job. Checks that the results agree, and gives what each `pause` noted. */
async function pausesOf(body, options) {
  const source = `"use preempt"; const { pause } = require("pause"); exports.main = function () { ${body} };`;
  const expected = await load(source, {}, { pause: { pause: (x) => x } }).main();
  const { scheduler, turns } = createEagerScheduler();
  const pauses = [];
  const { main } = load(compile(source, options).code, {}, { pause: load(PAUSE, { turns, pauses }) });
  assert.deepEqual(await scheduler.run(main, [], { budget: 1 }), expected);
  return [...new Set(pauses)];
}

const PREEMPTIBLE = {
  "a function of another module": "return pause(1) + require('pause').pause(2)",
  "a declaration": "return f(); function f() { return pause(1); }",
  "a function expression": "return (function () { return pause(1); })() + (function f() { return pause(2); })()",
  "an arrow": "const f = (x) => pause(x); return f(1)",
  "a function value": "const table = [() => pause(1)]; const get = () => table[0]; return table[0]() + get()()",
  "a closure that changes a variable": "let n = 0; const add = () => { n += pause(1); }; add(); add(); return n",
  "a closure over a loop variable":
    "const all = []; for (let i = 0; i < 2; i++) all.push(() => pause(i++)); return all[0]() + all[1]()",
  recursion: "const f = (n) => (n ? n * f(n - 1) : pause(1)); return f(5)",
  "mutual recursion":
    "function a(n) { return n ? b(n - 1) : pause(0); } function b(n) { return a(n) + 1; } return a(20)",
  "a reassigned function": "function f() { return pause(1); } const g = f; f = () => pause(2); return f() + g()",
  "a shadowed function":
    "function f(f) { return pause(f); } const g = function h() { const h = pause(2); return h; }; return f(1) + g()",
  "a function in a block": "{ function f() { return pause(1); } } return f()",
  "a function in a case": "switch (1) { case 0: function f() { return pause(1); } case 1: return f(); }",
  "a function in a case, with a parameter of its name":
    "switch (1) { case 1: function f(f) { return pause(f); } return f(1); }",
  "a function as the body of an if": "if (true) function f() { return pause(1); } return f()",
  "a labelled function": "a: function f() { return pause(1); } return f()",
  "a shadowed native": "const Math = { abs: (x) => pause(x) }; return Math.abs(-1)",
  "an object's method": "return { a: 1, m() { return pause(this.a); } }.m()",
  "a prototype's method": "function A() {} A.prototype.m = function () { return pause(1); }; return new A().m()",
  "a class's method": "class A { m() { return pause(1); } } return new A().m()",
  "a class expression's method": "return new (class { m() { return pause(1); } })().m()",
  "a static method": "class A { static m() { return pause(1); } } class B extends A {} return B.m()",
  "a private method": "class A { #m() { return pause(1); } m() { return this.#m(); } } return new A().m()",
  "a static private method": "class A { static #m() { return pause(1); } static m() { return A.#m(); } } return A.m()",
  "an arrow in a field": "class A { a = 1; m = () => pause(this.a); } return new A().m()",
  "an arrow made in a constructor":
    "class A extends Object { constructor() { super(); this.m = () => pause(this.a); } } return new A().m()",
  "an arrow made in a generator": "function* g() { yield () => pause(1); } return g().next().value()",
  "super in a class":
    "class A { m() { return pause(1); } } class B extends A { m() { return super.m() + 1; } } return new B().m()",
  "super in an object": "return { __proto__: { m: () => pause(1) }, m() { return super.m() + 1; } }.m()",
  "super in an object's computed method":
    "return { __proto__: { m: () => pause(1) }, ['m']() { return super.m() + 1; } }.m()",
  "a computed method":
    "const s = Symbol(); class A { [s]() { return pause(1); } } return new A()[s]() + { [s]() { return pause(2); } }[s]()",
  "a computed key": "return { [pause('a')]: 1 }[pause('a')]",
  "call and apply": "return pause.call(null, 1) + pause.apply(null, [2]) + Reflect.apply(pause, null, [3])",
  "call by a computed key": "return pause['call'](null, 1) + [1]['map'](pause)[0]",
  "apply with arguments": "function f() { return pause.apply(this, arguments); } return f(1)",
  "a borrowed array method": "return Array.prototype.map.call('ab', (x) => pause(x))",
  "optional calls":
    "const o = { m: pause }; return [pause?.(1), o?.m(2), o.m?.(3), o?.[pause('m')](4), [5]?.map(pause)]",
  "an optional chain in parentheses": "const o = { m: pause }; return (o?.m)(1) + (pause(o)?.m)(2)",
  "delete of an optional chain": "const o = { a: 1 }; return [delete pause(o)?.[pause('a')], o]",
  "a tag": "const tag = (s, x) => pause(s[0] + x); return tag`a${1}` + tag`b${pause(2)}` + String.raw`${pause(3)}`",
  "a template": "return `${pause(1)} and ${pause(2)}`",
  "short circuits":
    "let a; a ??= pause(0); a ||= pause(1); a &&= pause(2); return (pause(0) || pause(null)) ?? (pause(a) && pause(3))",
  "a conditional": "return pause(0) ? 1 : pause(2)",
  spread: "return [Math.max(...pause([1, 2])), [...pause('ab')], { ...pause({ a: 1 }) }]",
  destructuring: "const [a, b = pause(2)] = pause([1]), { [pause('k')]: c = pause(3) } = {}; return [a, b, c]",
  "a function with defaults, patterns and a rest":
    "const f = (a = 1, { b } = { b: 2 }, ...c) => pause([a, b, c]); return f()",
  "the arguments of new": "return new Array(pause(1), pause(2))",
  "the arguments of a native": "return JSON.stringify(pause(1))",
  for: "let n = 0; for (let i = pause(0); i < pause(2); i += pause(1)) n += pause(i); return n",
  "while and do": "let n = 0; while (pause(n) < 2) n += pause(1); do n += pause(1); while (pause(n) < 4); return n",
  "for…in": "let s = ''; for (const key in pause({ a: 1, b: 2 })) s += pause(key); return s",
  "for…of": "let s = ''; for (const x of pause(new Set('ab'))) s += pause(x); return s",
  "for…of over a generator":
    "function* g() { yield 1; yield 2; } let n = 0; for (const x of g()) n += pause(x); return n",
  labels: "a: { b: for (;;) { pause(); for (;;) break b; } pause(); break a; } return 1",
  switch: "switch (pause(2)) { case pause(1): return 1; default: return 0; case pause(2): return pause(3); }",
  "try, catch and finally":
    "let s = ''; try { throw pause('a'); } catch (e) { s += pause(e); } finally { s += pause('b'); } return s",
  "an async function": "const f = async () => pause(1) + (await pause(2)) + pause(3); return f()",
  "an async method":
    "class A { async m() { await 0; return pause(1); } } return (async () => 1 + (await new A().m()))()",
  "for await":
    "async function* g() { yield 1; } return (async () => { for await (const x of pause(g())) return pause(x); })()",
  "a constructor": "class A { constructor(x) { this.a = pause(x); this.b = pause(2); } } return { ...new A(1) }",
  "a constructor after fields that run code":
    "let depth = 0; class A { inner = depth++ ? null : new A(1); constructor(x) { this.a = x ?? pause(2); } } return JSON.stringify(new A())",
  "a derived constructor, after super()":
    "class A { constructor(x) { this.a = x; } } class B extends A { c = this.a; constructor(x) { const y = x + 1; super(y); this.b = pause(y) + this.c; } } return { ...new B(1) }",
  "a minified derived constructor":
    "class B extends Object { constructor(x) { super(), (this.a = pause(x)), (this.b = pause(2)); } } return { ...new B(1) }",
  "a derived constructor in a generator":
    "class B extends Object { constructor() { super(); class C {} this.a = pause(new.target.name); } } return new B().a",
  "a constructor that returns an object":
    "class A { constructor() { pause(); return [1]; } } function B() { pause(); return [2]; } function C() { this.c = pause(3); return 4; } return [new A(), new B(), new C().c]",
  "a function that reads new.target": "function A() { pause(); this.a = new.target === A; } return new A().a",
  "a bound function":
    "const o = { a: 1, m(x, y) { return pause(this.a + x + y); } }; return o.m.bind(o, 2).bind(null)(3)",
  "a method that is bound in a constructor":
    "class A { constructor() { this.m = this.m.bind(this); } m() { return pause(this instanceof A); } } const { m } = new A(); return [m(), ...[1].map(m)]",
  "a function that is bound to a call's result": "return pause.bind(null, pause(1))()",
  "a bound constructor": "function A(x) { this.a = pause(x); } return new (A.bind(null, 1))().a",
  "replace and replaceAll":
    "return ['abab'.replace(/(a)(?<n>b)/g, (...all) => pause(JSON.stringify(all))), 'aa'.replace('a', pause), 'aa'.replaceAll('a', (x, at) => pause(at))]",
  "a generator, by for…of":
    "function* g() { yield pause(1); pause(); } let n = 0; for (const x of g()) n += x; return n",
  "a generator, by next and throw": `function* g() { try { try { pause(yield pause(1)); yield 2; } catch (e) { yield pause(e); } } finally {} }
    const it = g(); return [it.next(), it.next(5), it.throw(3), it.return(4), it.next()]`,
  "a generator, by a spread and Array.from":
    "function* g() { yield pause(1); yield pause(2); } return [[...g()], Math.max(...g()), Array.from(g()), Array.from(g(), String)]",
  "generators that delegate":
    "function* a(n) { if (n) pause(yield* a(n - 1)); yield* [n]; return pause(n); } function* b() { yield pause(yield* a(2)); } return [...b()]",
  "a generator that drives another":
    "function* a() { yield pause(1); } function* b() { for (const x of a()) yield x + 1; } return [...b()]",
  "generator methods":
    "class A { *[Symbol.iterator]() { yield pause(1); yield* this.#m(); } *#m() { yield pause(2); } } return [...new A(), ...{ *m() { yield pause(3); } }.m()]",
  "an iterator's next": "for (const x of { [Symbol.iterator]: () => ({ next: () => pause({ value: 1 }) }) }) return x",
  "an async generator": `async function* g() { yield pause(1); await 0; yield pause(2); return pause(3); }
    return (async () => { const all = []; for await (const x of g()) all.push(x); return [all, await g().next()]; })()`,
  "for await over a generator":
    "function* g() { yield pause(1); yield pause(2); } return (async () => { const all = []; for await (const x of g()) all.push(x); return all; })()",
  "a constructor in a generator, after a call that gives an object":
    "class A { constructor() { class B {} this.a = pause({}); for (let i = 0; i < 9; i++); } } return new A() instanceof A",
  "async generators that delegate": `async function* a(n) { if (n) pause(yield* a(n - 1)); yield pause(n); return n; }
    return (async () => { const all = []; for await (const x of a(2)) all.push(x); return all; })()`,
  "Array.from": "return Array.from({ length: 2 }, (_, i) => pause(i))",
  "forEach of a map and a set":
    "let n = 0; new Map([[1, 2]]).forEach((v) => { n += pause(v); }); new Set([3]).forEach((v) => { n += pause(v); }); return n",
};
const METHODS =
  "forEach map flatMap filter some every find findIndex findLast findLastIndex reduce reduceRight sort toSorted";
for (const method of METHODS.split(" ")) {
  const call = `${method}((a, b) => pause(a - b${/sort/i.test(method) ? "" : " - 3"}))`;
  PREEMPTIBLE[`an array's ${method}`] = `return [3, 1, 2].${call}`;
  if (method !== "flatMap") PREEMPTIBLE[`a typed array's ${method}`] = `return Int8Array.of(3, 1, 2).${call}`;
}

const ATOMIC = {
  "unmarked code": "return new Function('f', 'return f(1)')(pause)",
  accessors: "const o = { get a() { return pause(1); }, set a(x) { pause(x); } }; return o.a++",
  "a proxy's traps":
    "return new Proxy(() => {}, { apply: () => pause(1) })() + new Proxy({}, { get: () => pause(2) }).a",
  "a conversion": "return 1 + { valueOf: () => pause(2) }",
  "a base class's constructor under super()":
    "class A { constructor() { pause(1); } } class B extends A { constructor() { super(pause(2)); } } return new B().a",
  "a generator that native code drives":
    "function* g() { yield pause(1); } const [first] = g(); return [first, new Set(g()).size]",
  "a generator's finally, as it is closed":
    "function* h() { try { yield 1; } finally { pause(); } } function* g() { yield* h(); yield 2; } const it = g(); return [it.next(), it.return(5), it.next()]",
  "a generator under an unmarked one":
    "function* g() { yield pause(1); } function* outer() { yield* new Function('g', 'return function* () { yield 0; yield* g(); }')(g)(); } return [...outer()]",
  "a function that unmarked code has bound": "return new Function('f', 'return f.bind(null)')(pause)(1)",
  "a replacement for a pattern of a subclass":
    "return 'a'.replace(new (class extends RegExp {})('a'), (x) => pause(x + x))",
  "a class's initialisers":
    "class A extends pause(Object) { [pause('a')] = pause(1); static { pause(); } } return new A().a",
  "a parameter's initialiser": "return ((a = pause(1)) => a)()",
  "a function with direct eval": "return (() => pause(eval('1')))()",
  "a function with with": "return (() => { with ({ a: 1 }) return pause(a); })()",
  "an arrow with super, made in a constructor":
    "class A extends Array { constructor() { super(); this.m = () => pause(super.concat(1).length); } } return new A().m()",
};

describe("a job is suspended inside", () => {
  for (const [name, body] of Object.entries(PREEMPTIBLE)) {
    test(name, async () => {
      assert.deepEqual(await pausesOf(body), [true]);
      assert.deepEqual(await pausesOf(`try { ${body} } finally { pause(); }`), [true], "before a finally");
      assert.deepEqual(await pausesOf(`${IN_A_GENERATOR} ${body}`), [true], "in a generator");
      assert.deepEqual(await pausesOf(body, { development: true }), [true], "in development");
    });
  }
});

describe("this runs atomically, and correctly:", () => {
  for (const [name, body] of Object.entries(ATOMIC)) {
    test(name, async () => assert.deepEqual(await pausesOf(body), [false]));
  }
});

describe("a loop with no calls is suspended:", () => {
  const loops = [
    "for (let i = 0; i < 50; i++)",
    "while (n < 50)",
    "for (const x of Array(50))",
    "for (const k in keys)",
  ];
  for (const loop of [...loops.map((head) => `${head} n++;`), "do n++; while (n < 50);"]) {
    test(loop, async () => {
      for (const body of [loop, `try { ${loop} } finally {}`, `${IN_A_GENERATOR} ${loop}`]) {
        const { scheduler, turns } = createEagerScheduler();
        const { f } = load(compile(`exports.f = (keys) => { "use preempt"; let n = 0; ${body} return n; };`).code);
        assert.equal(await scheduler.run(f, [Array(50).fill()], { budget: 1 }), 50);
        assert(turns() >= 25, `${turns()} turns`);
      }
    });
  }
});

// Corners of the language, by name. Each is the body of a marked function, and can use random/world.js and `slow(x)`.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are sources

export const CORNERS = {
  "loop bodies with no braces":
    "for (let i = 0; i < 2; i++) log(i); let j = 2; while (j--) log(j); do log(9); while (0)",
  "an empty loop body": "let i = 0; for (; slow(i++) < 2; ); while (i++ < 5); return i",
  "a dangling else after a loop": "if (slow(0)) for (;;) if (1) break; else; else log(2)",
  "a statement that starts with a call, after no semicolon": "let a = log\nslow(1)\nlet b = a\nslow(2)\nb\n++box.p",
  "a declaration with no semicolon before a closing brace": "if (box.p) { var a = 1, b } slow(1); return [a, b]",
  "a var as the body of an if with an else": "slow(1); if (box.p) var a = 1; else var b = 2; return [a, b]",
  "an arrow function before a line that starts with a bracket":
    "let f = () => { slow(1) }\n[1].map(log)\nreturn f.name",
  "an arrow function before a line that starts with a parenthesis": "box.f = () => { slow(1) }\n(log)(2)",
  "a compiled function expression after new": "return new function () { this.a = slow(1); }().a",
  "a compiled class expression after new": "return new class { m() { return slow(1); } }().m()",
  "a call as the callee of new": "function A() { this.a = 1; } return [new (slow(A))(), new (slow({ A }).A)(2)]",
  "new of a callee that is replaced in its arguments": "let A = Array; return new A(slow((A = Set), 1)).length",
  "a call as the base of an exponent": "return [slow(2) ** slow(3), (-slow(2)) ** 2, 2 ** -slow(1)]",
  "in, in the head of a for": "for (let a = slow('p' in box), b = ('p' in box); a; a = false) log(b)",
  "in, in the head of a for in a generator":
    "try { for (var a = ('p' in slow(box)), f = () => (slow(1) in box); a; a = false) log(f()); } finally {}",
  "a private brand check": "class A { #x; static has(o) { return #x in slow(o); } } return A.has(new A())",
  "typeof of an undeclared name": "return [typeof absent + slow(1), typeof (slow(1), box.absent)]",
  "typeof of an undeclared name after a call": "return typeof (slow(1), absent)",
  "typeof of a conditional with an undeclared name": "return typeof (slow(1) ? absent : 0)",
  "delete of a call and of a comma": "return [delete slow(box), delete (slow(1), box.p), delete slow(box).none, box]",
  "delete of a var": "var a = 1; slow(1); return [delete a, a]",
  "a comma as a callee has no receiver": "return [(slow(1), spy.method)(), (slow(0) || spy.method)()]",
  "a shorthand property before a call": "let a = 1; return { a, b: slow((a = 2)), c: a }",
  "a shorthand __proto__ before a call": "let __proto__ = 1; __proto__++; return { __proto__, b: slow(2) }",
  "a __proto__ entry with a call": "return { __proto__: slow(box), a: slow(1) }.p",
  "a method called __proto__": "const o = { __proto__() { return slow(1); } }; return [Object.keys(o), o.__proto__()]",
  "accessors around a call in a literal": "const o = { get a() { return 1; }, b: slow(2), set a(v) {} }; return o.a",
  "a computed key of a function before a call": "return { [noisy('k')]: () => 1, [slow('j')]() {}, z: slow(1) }",
  "a computed key that is a call, of a compiled function":
    "return { [slow('k')]: () => slow(1), [slow('j')]() { slow(2); } }",
  "a comma as a computed key": "return [{ [(slow(1), 'k')]: slow(2) }, box[slow(1), slow('p')], `${1, slow(2)}`]",
  "names from symbols and numbers":
    "const s = Symbol('s'); const o = { [s]() { slow(); }, 1e3() { slow(); }, 2n: () => slow() }; return [o[s], o]",
  "an anonymous class as an argument has no name": "return [slow(class {}, slow(1)), slow(() => 1, slow(1))]",
  "an anonymous function in a conditional has no name":
    "let f = slow(1) ? () => 1 : 0, g = slow(0) || function () {}; return [f, g]",
  "an anonymous function after a comma has no name":
    "let f = (slow(1), () => 1), g; g = (slow(1), class {}); return [f, g]",
  "an anonymous function assigned to a member has no name": "slow(box).f = () => 1; box.g = () => slow(1); return box",
  "an anonymous class in an array before a call": "return [class {}, slow(1)]",
  "an anonymous function as the object of a method call":
    "return (function () { return 1; }).call(slow(1)) + (() => 1).name",
  "a default parameter names its function":
    "function f(a = () => slow(1), { b = class {} } = {}) { slow(1); return [a, b]; } return f()",
  "a static name member": "const A = class { static name() { return slow(1); } }; return A.name()",
  "a class's name, seen from its static block":
    "const A = class { static n = this.name; m() { slow(1); } }; return A.n",
  "a callee that is reassigned in its arguments": "let f = (x) => slow(x); return f(slow((f = null)))",
  "a var callee that is declared again in a loop":
    "for (var i = 0; i < 2; i++) { var f = slow(i) ? log : slow; f(slow(i)); }",
  "a var that a closure calls while its loop goes on":
    "function* g() { for (var f of [slow, log]) yield () => f(slow(it.next().done)); } const it = g(); return it.next().value()",
  "a callee in its dead zone fails before its arguments":
    "const g = () => f(log(1)); try { g(); } catch (e) { log(e); } const f = () => slow(1)",
  "a parameter that a function declaration replaces":
    "function f(a) { slow(1); function a() {} return a; } return f(1)",
  "a function declared twice": "function f() { return slow(1); } function f() { return slow(2); } return f()",
  "a function that replaces itself": "function f() { f = () => 2; return slow(1); } return [f(), f()]",
  "a function named as its parameter": "function f(f) { return slow(f); } return f(3)",
  "a function with a block variable of its name":
    "function f() { { let f = slow(1); log(f); } return slow(2); } return f()",
  "a function with a catch parameter of its name":
    "function f() { try { throw 1; } catch (f) { return slow(f); } } return f()",
  "duplicate parameters": "function f(a, a) { slow(1); return a; } return [f(1, 2), f(1)]",
  "duplicate parameters and arguments": "function f(a, a) { slow(1); a = 5; return [...arguments]; } return f(1, 2)",
  "mapped arguments":
    "function f(a) { slow(1); arguments[0] = 2; slow(1); log(a); a = 3; return arguments[0]; } return f(1)",
  "arguments beside a pattern are not mapped": "function f(a, {}) { a = slow(2); return arguments[0]; } return f(1, 1)",
  "arguments.callee": "function f() { try { slow(1); return arguments.callee === f; } finally {} } return f()",
  "arguments.callee, by another name":
    "function f() { try { slow(1); const a = arguments; return a.callee === f; } finally {} } return f()",
  "arguments in a shorthand in an arrow":
    "function f() { return (() => { try { return slow({ arguments }); } finally {} })(); } return f(1)",
  "arguments assigned in an arrow":
    "function f() { (() => { try { arguments = slow(1); } finally {} })(); return arguments; } return f(2)",
  "an arrow with a parameter called arguments":
    "return ((arguments) => { try { return slow(arguments); } finally {} })(4)",
  "an arrow with a variable called arguments":
    "return (() => { let arguments = 1; arguments++; return slow(arguments); })()",
  "a var called arguments": "function f() { var arguments; slow(1); return arguments.length; } return f(1, 2)",
  "a var with the name of a parameter that has a default":
    "function f(a = 1, g = () => a) { var a = slow(2); return [a, g()]; } return f()",
  "a default that reads an outer name which the body declares":
    "const a = 1; function f(b = a) { var a = slow(2); return b; } return f()",
  "a default that reads a later parameter": "function f(a = b, b) { return slow(a); } return f()",
  "a default that calls its own function": "function f(n, a = n && f(n - 1)) { return slow(n + a); } return f(3)",
  "new.target": "function F() { try { this.a = slow(new.target === F); } finally {} } return [new F(), F.call({})]",
  "new.target in a parameter": "function F(a = new.target) { try { this.a = slow(a); } finally {} } return new F()",
  "new of new.target": "function F(n) { try { this.a = slow(n) && new new.target(0); } finally {} } return new F(1)",
  "a primitive receiver is boxed once": "function f() { const a = this; slow(1); return a === this; } return f.call(1)",
  "this before super in an arrow":
    "class A extends Object { constructor() { const f = () => { slow(1); return this; }; try { f(); } catch (e) { log(e); } super(); log(f() === this); } } new A()",
  "this in a computed key of a class":
    "function f() { slow(1); return class { static [this.k] = 1; }; } return f.call({ k: 'a' }).a",
  "super with a getter and a setter, in a generator":
    "const o = { __proto__: spy, m() { try { super.x = slow(super.x); super.x += slow(1); return super.method(1); } finally {} } }; return o.m()",
  "a failing assignment to super in sloppy code":
    "const o = { __proto__: Object.freeze({ a: 1 }), m() { try { super.a = slow(2); } finally {} return this.a; } }; return o.m()",
  "super in a computed method": "const o = { __proto__: box, [log('m')]() { return slow(super.p); } }; return o.m()",
  "a method with super that a later one replaces":
    "const o = { __proto__: box, m() { return slow(super.p); }, ...{ m: (x) => atomically(p.m, x) } }; const p = { __proto__: box, m() { return slow(super.p) + 1; } }; return o.m()",
  "a class method that a later one replaces":
    "class A { m() { return slow(1); } m() { return slow(2); } } return new A().m()",
  "classes made in a loop":
    "const all = []; for (const n of [1, 2]) { class A { m() { return slow(n); } } all.push(new A()); } return all.map((a) => a.m())",
  "a private method, called on a parent's field":
    "class A { #m() { return slow(1); } a = this.#m(); b() { return this.#m(); } } return new A().b()",
  "a frozen instance with a private method":
    "class A { constructor() { Object.freeze(this); } } class B extends A { #m() { return slow(1); } b() { return this.#m(); } } return new B().b()",
  "a class whose heritage yields":
    "function* g() { return class extends (yield) { m() { return slow(1); } }; } const it = g(); it.next(); return new (it.next(Object).value)().m()",
  "fields with no semicolons":
    "class A { a = () => slow(1)\n b = 2\n static c\n m() { return slow(3); }\n *g() {} } return [new A(), new A().m()]",
  "a function in a block": "log(typeof f); { log(f()); function f() { return slow(1); } } return f()",
  "a function in a case": "switch (slow(1)) { case 1: return f(); default: function f() { return slow(2); } }",
  "a function as the body of an if": "if (slow(1)) function f() { return slow(2); } return f()",
  "a labelled function": "a: function f() { return slow(2); } return f()",
  "a function in a block that hides an outer one":
    "function g() { return 1; } function f() { { function g() { return slow(2); } } return g(); } return f()",
  "a function in a block that hides a native": "{ function Number() { return slow(2); } } return Number()",
  "a var with an initialiser in for…in": "for (var a = slow(1) in {}); return a",
  "a var that meets a catch parameter": "try { throw 1; } catch (e) { var e = slow(2); log(e); } return e",
  "a var that meets a catch parameter in a loop":
    "try { throw 1; } catch (e) { for (var e in box) keep(() => e); } return e",
  "a pattern as a catch parameter": "try { throw slow({}); } catch ({ a = slow(1), b }) { return [a, b]; }",
  "a pattern as a catch parameter, with no call": "try { throw slow({}); } catch ({ a = () => 1 }) { return slow(a); }",
  "a loop variable in its own iterable": "const a = [1]; for (const a of slow(a)) log(a)",
  "a closure in the head of a for": "for (let i = 0, f = () => i; i < 2; i++) log(slow(f()))",
  "a closure in the update of a for": "for (let i = 0; i < 2; keep(() => i), i++) slow(i)",
  "a closure in the iterable of a for…of": "for (let a of (keep(() => a), [1])) slow(a)",
  "a closure in the pattern of a for…of": "for (let [a, f = () => a] of [[1], [2]]) { keep(f); slow(a); }",
  "a let with no initialiser in a loop": "for (let i = 0; i < 2; i++) { let a; log(a); a = slow(1); }",
  "a dead zone on the second round of a loop": "for (let i = 0; i < 2; i++) { if (i) log(a); let a = slow(1); }",
  "a dead zone in a pattern": "let [a = b, b] = slow([]); return a",
  "a dead zone in a switch": "switch (slow(1)) { case 0: let a = 1; case 1: return slow(a); }",
  "a closure that outlives a function which never initialised its variable":
    "keep(() => a); if (slow(1)) return; let a = 1",
  "a hoisted closure that is kept before a throw": "keep(f); slow(null).a; let a = 1; function f() { return a; }",
  "a function that its own initialiser calls": "const f = ((g) => g())(() => f); return slow(f)",
  "a constant that is assigned": "const a = slow(1); a = slow(2)",
  "a named function expression that assigns its name": "return (function f() { f = slow(1); return typeof f; })()",
  "two labels on a loop": "a: b: for (const i of [1, 2]) { for (;;) { slow(i); if (i > 1) break a; continue b; } }",
  "continue in a do, inside a nest with no calls":
    "let n = 0; a: do { for (let j = 0; j < 3; j++) { if (j) continue a; spy.x = j; } } while (n++ < 2)",
  "continue out of a nest with no calls": "let n = 0; a: do { slow(n); for (;;) continue a; } while (n++ < 2)",
  "a jump with no semicolon before an else": "slow(1); for (;;) if (box.p) return 1\n else break\n",
  "an array that grows while it is iterated":
    "const a = [1]; for (const x of a) if (x < 3) a.push(slow(x + 1)); return a",
  "keys deleted while they are enumerated": "for (const key in box) { delete box.p; log(slow(key)); }",
  "an array iterator with a return method":
    "const it = Object.assign([1, 2].values(), { return: () => log({}) }); for (const x of it) { slow(x); break; }",
  "a proxy of an array is iterated":
    "for (const x of new Proxy([1, 2], { get: (t, k) => (log(String(k)), t[k]) })) slow(x)",
  "a typed array with a length of its own":
    "const a = Object.defineProperty(new Uint8Array(2), 'length', { value: 1 }); for (const x of a) log(slow(x)); a.forEach((x) => log(x))",
  "a typed array that is detached in its loop":
    "const a = new Uint8Array(2); for (const x of a) { slow(x); structuredClone(a.buffer, { transfer: [a.buffer] }); }",
  "a typed array that is detached before a break":
    "const a = new Uint8Array(2); for (const x of a) { slow(x); structuredClone(a.buffer, { transfer: [a.buffer] }); break; }",
  "a typed array that is detached before a throw":
    "const a = new Uint8Array(2); for (const x of a) { structuredClone(a.buffer, { transfer: [a.buffer] }); throw 1; }",
  "an iterator whose return throws":
    "for (const x of { [Symbol.iterator]: () => ({ next: () => ({}), return() { throw 2; } }) }) { slow(x); return 1; }",
  "a target of for…of that throws": "for (box.none.a of range(2)) slow(1)",
  "finally overrides": "for (;;) try { return slow(1); } finally { if (slow(1)) break; } return 2",
  "a tagged template keeps its strings":
    "const tag = (s) => slow(s); const f = () => tag`a${1}\\u`; return [f() === f(), f().raw]",
  "a tag that cannot suspend, with a call inside": "return String.raw`a${slow(1)}`",
  "a template converts in order": "return `${noisy(1)}${slow(log(2))}${noisy(3)}`",
  "a member of null fails before the arguments": "box.none.m(log(1))",
  "a missing method fails after the arguments": "box.absent(slow(log(1)))",
  "an assignment to a member of null": "box.none[log('k')] = slow(log(1))",
  "a compound assignment reads first": "box.p += slow((box.p = 10)); return box.p",
  "an assignment to an undeclared name in strict code": "(() => { 'use strict'; absent = slow(log(1)); })()",
  "a pattern that is assigned a call's result":
    "let a, b; const c = ([a, b] = slow([1, 2])); ({ a } = slow({ a: 3 })); return [a, b, c]",
  "a call in the target of an update": "slow(box).p++; box[slow('p')]--; return ++slow(box)[slow('p')]",
  "a call of a native with a call in its callee":
    "return Math[slow('max')](slow(1), 2) + (slow(box)?.p.toFixed)(slow(1))",
  "an optional chain that stops early":
    "return [box.none?.a.b(log(1)).c, box.none?.[log(2)], slow(null)?.(log(3)), slow(box)?.none?.a]",
  "an optional call keeps its receiver":
    "return [spy.method?.(slow(1)), spy?.method(1), slow(spy)?.['method']?.(2), (spy?.method)(slow(3))]",
  "an optional call in an optional call's parentheses": "return (box.none?.a).b?.(log(1))",
  "a number as a receiver": "return [1..toFixed(slow(1)), (2).toFixed(1), 'a'.concat(slow('b')), /a/.test(slow('a'))]",
  "a spread before a call": "const a = [1]; return [[...a, slow(a.push(2)), , 3], log(...a, slow(a.push(3)))]",
  "a hole before a call": "return [, slow(1), , slow(2), ,]",
  "a function with a call property":
    "function f() { return slow(1); } f.call = f.apply = null; return [f(), ({ f }).f()]",
  "a proxy of a marked function": "return new Proxy(slow, { apply: (f, t, a) => f(...a) + 1 })(1)",
  "a bound marked function": "return slow.bind(null, 2)() + 1",
  "a getter that calls the function about to be called":
    "const o = { get a() { return slow(1) + 1; } }; return slow(o.a)",
  "call of call":
    "return [slow.call.call(slow, null, 1), slow.apply.call(slow, null, [2]), Function.prototype.call.apply(slow, [0, 3])]",
  "apply with a bad list": "return slow.apply(null, 1)",
  "apply of something that is no function":
    "return Function.prototype.apply.call(1, null, { get length() { return log(0); } })",
  "array methods on array-likes":
    "return [[].map.call('ab', (x) => slow(x)), [].filter.call({ length: 2, 1: 1 }, (x) => slow(x))]",
  "a length that is an object": "return [].map.call({ length: noisy(1), 0: 1 }, (x) => slow(x))",
  "array methods on a subclass":
    "class A extends Array {} return A.from([1, 2]).map((x) => slow(x)).filter((x) => slow(x)) instanceof A",
  "map converts for a typed array": "return new Uint8Array(2).map((x) => noisy(slow(300)))",
  "filter of a typed array with a long species":
    "const a = new Uint8Array([1]); a.constructor = { [Symbol.species]: function () { return new Uint8Array(2); } }; return a.filter((x) => slow(x))",
  "a typed array with a species that is none":
    "const a = new Uint8Array([1]); a.constructor = { [Symbol.species]: Array }; return a.map((x) => slow(x))",
  "typed array methods refuse other views":
    "return Uint8Array.prototype.map.call(Object.assign(new DataView(new ArrayBuffer(1)), { length: 1 }), log)",
  "sort with holes and undefined":
    "return [[3, , undefined, 1].sort((a, b) => slow(a - b)), [3, , 1].toSorted((a, b) => slow(a - b))]",
  "a long sort is stable":
    "return Array.from({ length: 200 }, (_, i) => (i * 37) % 200).sort((a, b) => (log, a % 7) - [b][0] % 7).join()",
  "a comparison that throws leaves the array":
    "const a = [2, 1]; try { a.sort(() => slow(null).a); } catch {} return a",
  "Array.from closes its iterator": "Array.from(range(3), (x) => slow(null).a)",
  "Array.from of an array that grows":
    "const a = [1]; return Array.from(a, (x) => { if (x < 3) a.push(x + 1); return slow(x); })",
  "direct eval sees and changes variables": "let a = 1; const f = () => eval('a++'); slow(1); f(); slow(1); return a",
  "eval declares a name that hides a function":
    "function g() { return 1; } function f() { eval('var g = () => slow(2)'); return (() => g() + slow(1))(); } return f()",
  "eval declares a name that hides the function itself":
    "function f() { eval('var Math = { abs: slow }'); return (() => Math.abs(-1) + slow(1))(); } return f()",
  "with gives a receiver": "with (spy) return (() => method(slow(1)))()",
  "yield and await as names": "var yield = 1, await = 2; try { return slow(yield + await); } finally {}",
  "yield as the name of an inner function": "try { function yield() {} return slow(1); } finally {}",
  "let and async as names": "var let = slow(1), async; for ((async) of [1]) slow(async); return let",
  "names like the compiler's own":
    "const $$m = 1, $1$m = 2, \\u0024\\u0032$m = 3; return slow($$m + $1$m + \\u0024\\u0032$m)",
  "a shadowed undefined": "function f(undefined, a = 1) { return slow(a); } return f(5)",
  "a string that is no directive": "function f() { ('use strict'); slow(1); return typeof this; } return f()",
  "a directive with no semicolon":
    "function f() { 'use strict'\n try { slow(1); return typeof this; } finally {} } return f()",
  "a directive alone":
    "function f() { 'use preempt' } function g() { 'use preempt'; 'use strict'; return this } return [f(), g()]",
  "comments in awkward places":
    "const f = (a /* => */) /* b */ => // c\n slow(a) // d\n; function g(/* e */) // f\n { return slow(1) // g\n } return f(1) + g()",
  "an arrow that returns an object":
    "const f = () => ({ a: slow(1) }), g = () => (slow(1), 2), h = (a) => (b) => slow(a + b); return [f(), g(), h(1)(2)]",
  "keywords with no space after them":
    "function f(){return(()=>slow(1))()}function g(){return slow`a`}for(const x of[f])log(typeof(x)());if(slow(0));else(slow)(1);return[f(),g()]",
  "keywords that touch a call":
    "function f(){return[1].map(slow).length+typeof(slow)(1)+void'a'.at(slow(0))}switch(1){case(slow)(1):return(f)()in(slow)(box)}",
  "keywords that touch what is kept":
    "let a=1;a++;return[typeof[a,slow(1)],a in[slow(1)],void{a}[slow('a')],[a]instanceof(slow)(Array),new(Array)(slow(1)),'p'in slow(box)]",
  "text outside the basic plane": "const 𝒳 = '😀'; /* 😀 */ return slow(𝒳) + `😀${slow('é')}`",
  "a line separator in a key and a callee":
    "const o = { 'a\\u2028\\n'() { return slow(1); } }; return o['a\\u2028\\n']()",
  "an async function's bad parameter rejects": "async function f({ a }) { slow(a); } return f().catch((e) => e)",
  "await of a thenable": "return (async () => await { then: (resolve) => resolve(log(1)) } + slow(1))()",
  "await in the key of a class":
    "return (async () => { class A { [await 'm']() { return slow(1); } } return new A().m(); })()",
  "await in a computed method's key":
    "return (async () => ({ [await 'm']() { return slow(1); }, [await 'n']: () => slow(2) }))()",
  "await before a line that starts with a call": "return (async () => { let a = log\nawait a(1)\nawait 2\nslow(3) })()",
  "arguments in an async arrow": "function f() { return (async () => (await 1, slow(arguments[0])))(); } return f(4)",
  "for await closes a sync iterator": "return (async () => { a: for await (const x of range(3)) for (;;) break a; })()",
  "for await as the body of a loop":
    "return (async () => { for (const n of [1, 2]) for await (var x of stream(n)) log(x); return x; })()",
  "for await with a closure in a pattern":
    "return (async () => { for await (const [a, f = () => slow(a)] of [[1]]) log(f()); })()",
  "an async callback of map": "return Promise.all([1, 2].map(async (x) => slow(await x)))",
  "an async function called by call, in a tail":
    "const f = async (x) => slow(x); return f.call(null, 1) instanceof Promise",
  "delete of a call in strict code": "return (() => { 'use strict'; return delete slow(1); })()",
  "arguments.callee in a branch of strict code that is not taken":
    "function f() { 'use strict'; try { return slow(0) && arguments.callee; } finally {} } return f()",
  "a receiver that a loop declares again during the arguments":
    "function* g() { for (var o of [[1], [2]]) yield () => o.concat(slow(it.next().done)); } const it = g(); return it.next().value()",
  "a method with super that unmarked code replaces":
    "const p = { __proto__: box, a: slow(1), m() { return slow(super.p); } }; const o = { a: slow(1), m() { return slow(super.p); }, ...{ m: new Function('p', 'return p.m() + 1') } }; return o.m(p)",
  "a replaced function in a case":
    "a: switch (1) { case f(): log(f); f = 2; break a; default: function f() { return slow(1); } }",
  "an optional chain in parentheses keeps its receiver":
    "return [(spy?.method)?.(slow(1)), (slow(spy)?.[slow('method')])`a`, (box.none?.a)?.(log(1)), (slow?.(log))(2)]",
  "an optional chain in parentheses that stops still calls": "(slow(null)?.a)(slow(log(1)))",
  "delete of an optional chain":
    "return [delete slow(null)?.a, delete slow(box)?.[slow('p')], delete slow?.(1), delete slow([])?.length, box]",
  "duplicate parameters beside a shared variable":
    "function f(a, a) { var b = slow(a); return () => b; } return f(1, 2)()",
  "an async generator":
    "async function* g() { yield slow(1); } return (async () => { for await (const x of g()) log(x); })()",
  "a parameter named arguments":
    "function a(arguments) { slow(); return arguments; } async function b(...arguments) { slow(await 0); return arguments; } keep(() => b(7, 8)); return a([7, 8])",
  "arguments inside a function whose outer one has a variable by that name":
    "return (function (arguments) { slow(); arguments = 2; return (function () { return slow(arguments[0]); })(1); })(3)",
  "arguments across a suspension":
    "function f(a) { slow(); return [arguments.length, arguments[1], log.apply(null, arguments)]; } function g(a) { slow(); a = 3; return arguments[0]; } return [f(1, 2), g(1)]",
  "a spread before a call's result":
    "return Math.max.call(null, ...[1].values(), 0, slow(2)) + log(...range(2), slow(3))",
  "a read too early before a spread": "for (const x of [1]) log([late, ...range(1)]); let late = 1",
  "a call in the target of a for…of": "for (box[slow(0)] of new Set([1, 2])) log(box[0])",
  "a variable of a block that a closure changes":
    "for (let i = 0; i < 2; i++) { let n = i, f; f = () => n++; keep(f); slow(f()); ({ n = 5 } = {}); log({ n }); log(f.name); }",
  "a function that is called out of a shared variable":
    "let f; const set = () => { f = function () { 'use strict'; return this; }; }; set(); slow(); return [f(), f``, f?.(), f.name]",
  "a variable of a block that hides another":
    "const a = 1; { const a = () => slow(2); log(a.name); { let a; log(a); slow(); } a(); } return a",
  "a variable with no value, in a later round": "for (let i = 0; i < 2; i++) { let a; log(a); a = slow(i); }",
  "jumps through finally blocks":
    "a: for (let i = 0; i < 4; i++) try { try { if (i === 0) continue; if (i === 1) continue a; if (i === 2) return slow(i); break; } finally { log(slow(i)); if (i === 2) continue; } } finally { slow(); } return 9",
  "a return that an inner finally cancels":
    "try { a: try { return 1; } finally { break a; } slow(); } finally { slow(); } return 2",
  "a for…in that deletes, inherits and is left":
    "const o = { __proto__: { z: 1, 0: 1 }, b: 1, c: 2, d: 3 }; a: for (const k in o) { for (const j in o) { slow(log(k + j)); delete o.c; if (j === 'z') continue a; if (k === '0') break a; } }",
  "a getter in the arguments that calls the callee":
    "const o = { get a() { return f(1); }, f: (x) => slow(x) }; const { f } = o; return [o.f(o.a), (0, o.f)(o.a, 2)]",
  "a missing method and a missing class are named":
    "try { box.absent(1); } catch (e) { log(e.message); } try { new box.absent(); } catch (e) { log(e.message); }",
  "a derived constructor that returns a number":
    "class A extends Object { constructor() { super(); slow(); return 1; } } return new A()",
  "an async generator that returns before a finally that awaits":
    "async function* g() { try { slow(); return 1; } finally { await 0; } } keep(() => g().next())",
  "an async generator that is closed while it delegates": `async function* h(last) { try { slow(); yield 1; } finally { await 0; log("closed"); if (last) return last; } }
    async function* g(last) { try { yield* h(last); log("after"); } finally { log("outer"); } }
    for (const last of [0, 5]) keep(async () => { const it = g(last); return [await it.next(), await it.return(3), await it.next()]; })`,
  "a yield inside a call, which unmarked code resumes":
    "function* g() { slow(); yield [[...(yield)], (yield)(1), [2].map(yield)]; } const it = g(); it.next(); return [range(2), slow, slow].map((x) => atomically((y) => it.next(y), x))",
  "a computed key that awaits, or is a renamed variable":
    "const k = 1; for (let k of ['a']) { slow(); log(atomically(new (class { [k]() { return slow(2); } })().a)); } keep(async () => { class A { [await 'k']() { return slow(3); } } return [atomically(new A().k)]; })",
  "a generator's function that one in a block replaces":
    "function* g() { function f() { return 1; } { function f() { return 2; } } slow(); yield f(); } return [...g()]",
};

import assert from "node:assert/strict";
import { createSecretKey } from "node:crypto";
import { BlockList } from "node:net";
import { describe, test } from "node:test";
import { runInNewContext } from "node:vm";
import { StrettoError } from "../../dist/core/errors.js";
import { fingerprint } from "./arbitrary.js";
import { pair } from "./pair.js";

const withField = (object) => Object.assign(object, { extra: 1 });

// Each makes a fresh value, because some change as they are read.
const examples = {
  numbers: () => [0, -0, 127, 128, -1, 2 ** 31, -(2 ** 31), Number.NaN, Number.POSITIVE_INFINITY, 0.1],
  bigints: () => [0n, -1n, 2n ** 200n, -(2n ** 200n)],
  "lone surrogates that meet in a bundle": () => ["\ud83d", "\ude00", "\ude00\ud83d"],
  "a leading BOM": () => ["\ufeff", `\ufeff${"a".repeat(5000)}`],
  "strings of every size": () =>
    [0, 1, 24, 25, 95, 96, 4095, 4096, 4097, 3e5].flatMap((n) => ["a".repeat(n), "", `${"a".repeat(n)}\ud800`]),
  "as many extra keys as holes": () => withField(Object.assign(new Array(2), { 1: "b" })),
  "extra keys on numbers": () => withField(Array.from({ length: 100 }, Math.sqrt.bind(null, 2))),
  "a huge sparse array": () => Object.assign([], { 4000000000: 1 }),
  "__proto__ keys": () => JSON.parse('{"__proto__": {"a": 1}, "b": [{"__proto__": null}]}'),
  "integer keys": () => ({ b: 1, 2: 1, a: 1, 1: 1 }),
  "wide objects": () => Object.fromEntries(Array.from({ length: 3000 }, (_, i) => [`key${i}`, i])),
  "inherited, hidden and symbol keys": () =>
    Object.create({ inherited: 1 }, { hidden: { value: 1 }, [Symbol()]: { value: 1, enumerable: true } }),
  "getters, once and in order": () => {
    let reads = 0;
    const counted = (object, key) => Object.defineProperty(object, key, { get: () => reads++, enumerable: true });
    return [counted({ inner: counted({}, "a") }, "b"), counted([], 0), counted([], "x"), counted({}, "last")];
  },
  "a getter that deletes and adds fields": () => ({
    get a() {
      delete this.b;
      this.d = 4;
      return 1;
    },
    b: 2,
    c: 3,
  }),
  "runs of one shape, each broken by a near miss": () =>
    [
      { a: 1 },
      { a: 1, b: 2, c: 3 },
      { b: 1, a: 2 },
      {},
      Object.defineProperty({ a: 1 }, "b", { value: 2 }),
      Object.assign(Object.create({ b: 2 }), { a: 1 }),
      { a: { c: 1 }, b: { c: 2 } },
      {
        get a() {
          return delete this.b;
        },
        b: 2,
      },
    ].flatMap((odd) => [...[0, 1, 2, 3].map((a) => ({ a, b: a })), odd]),
  "a repeated Date and RegExp": () => [new Date(1), /a/].flatMap((value) => [value, value]),
  "an invalid date": () => new Date(Number.NaN),
  "a resizable buffer": () => [new ArrayBuffer(3, { maxByteLength: 9 }), new ArrayBuffer(0, { maxByteLength: 0 })],
  "large buffers": () => [new Uint8Array(1e5).fill(7).buffer, new Float32Array(2e4).fill(0.5)],
  "another realm's objects": () =>
    runInNewContext("[{ a: [1] }, new Map([[1, new Set([2])]]), new Date(5), /a/g, Object(1n), Int16Array.of(1)]"),
  "unlisted classes": () => [
    withField(new (class {})()),
    withField(new (class extends Array {})(2)),
    withField(new (class extends Uint8Array {})(2)),
    withField(new (class extends Date {})(2)),
    new (class extends Map {
      forEach() {}
      *[Symbol.iterator]() {}
    })([[1, 2]]),
  ],
  impostors: () => [
    withField(Object.create(Map.prototype)),
    withField(Object.create(RegExp.prototype)),
    withField({ [Symbol.toStringTag]: "Date" }),
    new (class {
      a = 1;
      get [Symbol.toStringTag]() {
        return "Map";
      }
    })(),
  ],
};

for (const inline of [false, true]) {
  describe(`as structuredClone (inline: ${inline})`, () => {
    for (const [name, make] of Object.entries(examples)) {
      test(name, () => {
        const { encode, decode } = pair({ inline });
        for (let i = 0; i < 3; i++) {
          const message = encode(make());
          assert.equal(fingerprint(decode(message)), fingerprint(structuredClone(make())));
          // Only the platform can copy a view on a resizable buffer, and Node can read its port while blocked.
          if (inline && !name.includes("resizable")) assert.equal(message.attachments, undefined);
        }
      });
    }
  });
}

test("a key on Object.prototype does not complete a shape", (t) => {
  const { send } = pair();
  send([0, 1, 2, 3].map((a) => ({ a, late: a })));
  Object.prototype.late = "inherited";
  t.after(() => delete Object.prototype.late);
  assert.deepEqual(Object.keys(send({ a: 1 })), ["a"]);
});

test("a view carries only its own bytes, and a Buffer stays a Buffer", () => {
  const { buffer } = Uint8Array.from({ length: 16 }, (_, i) => i);
  const sent = [new Uint16Array(buffer, 2, 2), new DataView(buffer, 3, 1), Buffer.from("pooled")];
  const received = pair().send(sent);
  assert.deepEqual(received, sent);
  assert.deepEqual(
    received.map((view) => view.buffer.byteLength),
    [4, 1, 6],
  );
});

test("host objects go as attachments", async () => {
  const blob = new Blob(["text"]);
  const module = new WebAssembly.Module(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0));
  const got = pair().send([blob, blob, createSecretKey("key"), new BlockList(), module, new File(["file"], "name")]);
  assert.equal(await got[0].text(), "text");
  assert.equal(got[0], got[1]);
  assert.equal(got[2].export().toString(), "key");
  assert.ok(got[3] instanceof BlockList);
  assert.ok(got[4] instanceof WebAssembly.Module);
  assert.equal(await got[5].text(), "file");
});

test("what structuredClone refuses is refused", () => {
  const detached = new Uint8Array(8);
  const view = new DataView(detached.buffer);
  structuredClone(detached.buffer, { transfer: [detached.buffer] });
  const { send } = pair();
  const refused = [
    Symbol("s"),
    Object(Symbol()),
    () => {},
    new WeakMap(),
    new WeakRef({}),
    Promise.resolve(),
    [].values(),
    (function* () {})(),
    new Intl.Collator(),
  ];
  for (const value of [...refused, detached, detached.buffer, view]) {
    assert.throws(() => send({ value }), { name: "StrettoError", code: "NOT_CLONEABLE" });
  }
});

test("errors keep their class, name, message, stack, cause and own fields", () => {
  const errors = [
    ...[Error, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError].map(
      (Class) => new Class("why", { cause: new Error("root") }),
    ),
    new AggregateError([new TypeError("one")], "many"),
    new DOMException("stop", "AbortError"),
    new StrettoError("TIMEOUT", "late"),
    Object.assign(new Error(), { name: "Renamed", stack: undefined }),
  ];
  for (const error of errors) {
    error.self = error;
    const got = pair().send(error);
    assert.equal(Object.getPrototypeOf(got), Object.getPrototypeOf(error));
    for (const key of ["name", "message", "stack", "code", "cause", "errors"]) assert.deepEqual(got[key], error[key]);
    assert.deepEqual(Object.keys(got).sort(), Object.keys(error).sort());
    assert.equal(got.self, got);
  }
});

test("an error of an unlisted class or another realm arrives as its nearest built-in class", () => {
  class Missing extends RangeError {
    get name() {
      return "Missing";
    }
  }
  const [missing, foreign] = pair().send([new Missing("gone"), runInNewContext("new TypeError('far')")]);
  assert.deepEqual([missing.constructor, missing.name, missing.message], [RangeError, "Missing", "gone"]);
  assert.deepEqual([foreign.constructor, foreign.message], [TypeError, "far"]);
  assert.equal(pair().send(runInNewContext("new Error('far')")).constructor, Error);
});

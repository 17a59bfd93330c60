import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { createScale } from "../../dist/codec/index.js";
import { cloneable, fingerprint } from "./arbitrary.js";
import { pair } from "./pair.js";

for (const inline of [false, true]) {
  test(`values arrive as structuredClone delivers them (inline: ${inline})`, () => {
    const { send } = pair({ inline });
    fc.assert(
      fc.property(cloneable, (value) => {
        const expected = fingerprint(structuredClone(value));
        // Unknown, newly defined and cached shapes are each written differently.
        for (let i = 0; i < 3; i++) assert.equal(fingerprint(send(value)), expected);
      }),
      { seed: 1, numRuns: 1000 },
    );
  });
}

test("so do values that are cut into parts, wherever the cuts fall", () => {
  const { encode, decode } = pair({ inParts: true });
  let cuts = 0;
  fc.assert(
    fc.property(cloneable, fc.nat(400), (value, room) => {
      // It leaves so little of the first part that the cut falls somewhere inside the value.
      const padded = [new Uint8Array(16_384 - room), value, structuredClone(value)];
      const expected = fingerprint(structuredClone(padded));
      for (let i = 0; i < 3; i++) {
        const message = encode(padded);
        cuts += message.parts.length;
        assert.equal(fingerprint(decode(message)), expected);
      }
    }),
    { seed: 3, numRuns: 1500 },
  );
  assert.ok(cuts > 2000, `only ${cuts} cuts`);
});

test("messages that are rolled back, before or after their end, leave no trace", () => {
  const { send, encode, encoder } = pair();
  fc.assert(
    fc.property(cloneable, fc.boolean(), (value, isEnded) => {
      const twice = [value, structuredClone(value)];
      if (isEnded) {
        encode(twice);
        encoder.rollback();
      } else assert.throws(() => encode([twice, Symbol()]), { code: "NOT_CLONEABLE" });
      assert.equal(fingerprint(send(value)), fingerprint(structuredClone(value)));
    }),
    { seed: 2, numRuns: 500 },
  );
});

test("a message that is left to the platform arrives as it would through the codec", () => {
  const { send } = pair();
  const weigh = createScale(true);
  let weighed = 0;
  fc.assert(
    fc.property(cloneable, (value) => {
      if (weigh("head", [value]) === Infinity) return;
      weighed++;
      assert.equal(fingerprint(structuredClone(value)), fingerprint(send(value)));
    }),
    { seed: 4, numRuns: 500 },
  );
  assert.ok(weighed > 50, `only ${weighed} values were plain`);
});

test("what the platform would carry otherwise is left to the codec, and weighing runs no getter", () => {
  const weigh = createScale(true);
  const { buffer } = new Uint8Array(8);
  const others = [
    { callback() {} },
    new (class {})(),
    new Error("with fields"),
    Buffer.alloc(8),
    new Uint8Array(buffer, 1),
    [new Uint8Array(buffer), new Uint8Array(buffer)],
    new Int32Array(new SharedArrayBuffer(8)),
    Object.defineProperty({}, "a", { get: assert.fail, enumerable: true }),
  ];
  for (const [i, value] of others.entries()) assert.equal(weigh(value), Infinity, `value ${i}`);
  assert.ok(weigh(new Uint8Array(buffer)) < Infinity);
});

test("the fingerprint tells apart what deep equality does not", () => {
  const shared = {};
  assert.notEqual(fingerprint([shared, shared]), fingerprint([{}, {}]));
  assert.notEqual(fingerprint({ a: 1, b: 2 }), fingerprint({ b: 2, a: 1 }));
  assert.notEqual(fingerprint(new Array(1)), fingerprint([undefined]));
  assert.notEqual(fingerprint(0), fingerprint(-0));
});

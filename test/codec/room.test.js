// Messages that start in memory of the caller's, as they do in a ring or a mailbox.
import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { memoryOf } from "../../dist/codec/index.js";
import { cloneable, fingerprint } from "./arbitrary.js";
import { pair } from "./pair.js";

const GUARD = 0xa5;
const START = 24;

/** A room of `size` bytes, with other bytes on both sides. A full ring's room has a size below 0. */
function roomOf(Memory, size) {
  const memory = memoryOf(new Memory(START + size + 64));
  memory.bytes.fill(GUARD);
  return { memory, startAt: START, limit: START + size };
}

function assertKeptWithin({ memory, startAt, limit }) {
  const outside = [...memory.bytes.subarray(0, startAt), ...memory.bytes.subarray(Math.max(startAt, limit))];
  assert.ok(
    outside.every((byte) => byte === GUARD),
    "a byte outside the room was written",
  );
}

const examples = {
  "a record": { id: 300, ratio: 0.5, name: "short", tags: ["a", "b"], when: new Date(1), big: 2n ** 70n },
  "a short wide string": "é\ud800",
  "a long ASCII string": "a".repeat(200),
  "a long string that turns wide at its end": `${"a".repeat(100)}é`,
  "packed numbers": Array.from({ length: 20 }, (_, i) => i / 3),
  "a view between strings": ["before", Float64Array.of(1, 2, 3), "after"],
};

for (const Memory of [ArrayBuffer, SharedArrayBuffer]) {
  for (const [name, value] of Object.entries(examples)) {
    test(`${name} may outgrow its room at any byte, in a ${Memory.name}`, () => {
      const stayed = [];
      for (let size = -16; size <= 400; size++) {
        const { encode, decode, decoder } = pair();
        const room = roomOf(Memory, size);
        const message = encode(value, { room, list: [size, "last"] });
        assert.deepEqual([decode(message), decoder.list], [value, [size, "last"]]);
        assertKeptWithin(room);
        stayed.push(message.isInRoom);
      }
      assert.deepEqual([stayed[0], stayed.at(-1)], [false, true]);
    });
  }

  test(`a message is read in place, and keeps nothing of a ${Memory.name}`, () => {
    const { encoder, decoder } = pair();
    const room = roomOf(Memory, 4096);
    encoder.message(room, examples);
    assert.deepEqual([encoder.memory === room.memory, encoder.startAt], [true, START]);
    encoder.clear();
    const got = decoder.message(room.memory, START, undefined, false);
    room.memory.bytes.fill(0);
    assert.deepEqual(got, examples);
    assert.ok(got["a view between strings"][1].buffer instanceof ArrayBuffer);
  });
}

test("any value arrives the same from any room", () => {
  const { encode, decode } = pair();
  fc.assert(
    fc.property(cloneable, fc.nat(40), (value, eighths) => {
      const room = roomOf(SharedArrayBuffer, 8 * eighths);
      assert.equal(fingerprint(decode(encode(value, { room }))), fingerprint(structuredClone(value)));
      assertKeptWithin(room);
    }),
    { seed: 3, numRuns: 500 },
  );
});

test("the next message does not touch the room of one that was sent or refused", () => {
  const { encode, send } = pair();
  const [sent, refused] = [roomOf(SharedArrayBuffer, 256), roomOf(SharedArrayBuffer, 256)];
  const snapshot = () => [sent, refused].map(({ memory }) => memory.bytes.join());
  const sendElsewhere = () => {
    const before = snapshot();
    assert.deepEqual(send(["next", 1]), ["next", 1]);
    assert.deepEqual(snapshot(), before);
  };
  encode("sent", { room: sent });
  sendElsewhere();
  assert.throws(() => encode(["refused", Symbol()], { room: refused }), { code: "NOT_CLONEABLE" });
  sendElsewhere();
});

test("maxBytes holds in a room that is larger, and does not count what lies before the room", () => {
  const { encode, decode } = pair({ maxBytes: 100 });
  const room = { memory: memoryOf(new SharedArrayBuffer(4096)), startAt: 1024, limit: 4096 };
  assert.equal(decode(encode("a".repeat(50), { room })), "a".repeat(50));
  assert.throws(() => encode(new Array(200).fill(true), { room }), { code: "TOO_LARGE" });
});

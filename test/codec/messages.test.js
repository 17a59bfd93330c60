import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { createDecoder, createEncoder, MAX_DEPTH, NO_ROOM, transfer } from "../../dist/codec/index.js";
import { pair } from "./pair.js";

test("a head and its list are read as they were written, and share their objects", () => {
  const { encode, decode, decoder } = pair();
  const shared = { text: "shared" };
  const head = decode(encode(shared, { list: [1, shared, "two", -0.5, shared] }));
  assert.deepEqual([head, decoder.list], [shared, [1, shared, "two", -0.5, shared]]);
  assert.ok(decoder.list[1] === head && decoder.list[4] === head);
  assert.deepEqual([decode(encode("no arguments", { list: [] })), decoder.list], ["no arguments", []]);
});

test("a message with no memory has its head and list as attachments", () => {
  const { decoder } = pair();
  assert.deepEqual([decoder.message(undefined, 0, ["head", [1, 2]], true), decoder.list], ["head", [1, 2]]);
});

test("the values, uints and attachments of a handle are read as they were written", () => {
  const uints = [0, 127, 128, 2 ** 31, 2 ** 32 + 1, 2 ** 53 - 1];
  const encoder = createEncoder({
    maxBytes: 1000,
    writeHandle() {
      encoder.value(255);
      for (const n of uints) encoder.uint(n);
      encoder.attach("beside");
      return true;
    },
  });
  const decoder = createDecoder({
    readHandle: () => [decoder.value(), uints.map(() => decoder.uint()), decoder.attachment()],
  });
  encoder.message(NO_ROOM, ["before", () => {}, "after"]);
  const got = decoder.message(encoder.memory, encoder.startAt, encoder.attachments, false);
  assert.deepEqual(got, ["before", [255, uints, "beside"], "after"]);
});

test("the link is asked once about each function, shared buffer and unknown instance", () => {
  const [fn, memory, declined, last] = [() => {}, new SharedArrayBuffer(1e6), new (class {})(), {}];
  const { encode, decode, asked } = pair({ isHandle: (value) => value !== declined });
  const message = encode([fn, fn, new Int32Array(memory, 8, 2), memory, declined, declined, new Map(), last, last]);
  const got = decode(message);
  assert.deepEqual(asked, [fn, memory, declined]);
  assert.ok(message.bytes.length < 50);
  assert.deepEqual([got[0], got[1], got[2].byteOffset, got[2].length], [fn, fn, 8, 2]);
  assert.ok(got[2].buffer === memory && got[3] === memory && got[4] === got[5] && got[7] === got[8]);
});

for (const inline of [false, true]) {
  test(`a nested transfer detaches, and views keep their place (inline: ${inline})`, () => {
    const { buffer } = Uint8Array.of(1, 2, 3, 4);
    const { encode, decode } = pair({ inline });
    const views = [new Uint8Array(buffer, 1, 2), new DataView(buffer, 3)];
    const message = encode({ nested: transfer(views, [buffer, buffer]) });
    const [first, second] = decode(message).nested;
    assert.equal(buffer.byteLength, 0);
    assert.deepEqual([first.byteOffset, ...first, second.getUint8(0)], [1, 2, 3, 4]);
    assert.equal(first.buffer, second.buffer);
    assert.equal(message.attachments?.length, inline ? undefined : 1);
  });
}

test("a mark is used up by one message", () => {
  const { send } = pair();
  const value = transfer({ n: 1 }, [new ArrayBuffer(1)]);
  send(value);
  assert.deepEqual(send(value), { n: 1 });
});

test("a pooled Buffer is copied, and one with its own memory is moved", () => {
  const { send, encode, decode } = pair();
  const [pooled, own] = [Buffer.from("pooled"), Buffer.alloc(3, "a")];
  const message = encode(transfer(pooled, [pooled.buffer]));
  assert.equal(decode(message).toString(), "pooled");
  assert.deepEqual([pooled.toString(), message.transfers], ["pooled", undefined]);
  assert.equal(send(transfer(own, [own.buffer])).toString(), "aaa");
  assert.equal(own.length, 0);
});

test("bad transfers are refused", () => {
  const view = new Uint8Array(1);
  for (const list of [undefined, view.buffer, [1], [null], [view], [new SharedArrayBuffer(1)]]) {
    assert.throws(() => transfer(view, list), { code: "BAD_OPTION" });
  }
  assert.throws(() => transfer(1, []), { code: "BAD_OPTION" });
  pair().send(transfer(view, [view.buffer]));
  assert.throws(() => pair().send(transfer({}, [view.buffer])), { code: "NOT_CLONEABLE" });
});

test("maxBytes counts bytes and bulk attachments, but not transfers", () => {
  const { send } = pair({ maxBytes: 1e5 });
  const large = ["a".repeat(2e5), new Uint8Array(2e5), new Array(2e4).fill(0.5), new Array(2e4).fill("a string")];
  for (const value of [...large, [new ArrayBuffer(6e4), new ArrayBuffer(6e4)]]) {
    assert.throws(() => send(value), { code: "TOO_LARGE", message: /maxMessageBytes/ });
  }
  assert.throws(() => pair({ maxBytes: 10 }).send("a".repeat(20)), { code: "TOO_LARGE" });
  const buffer = new ArrayBuffer(2e5);
  assert.equal(send(transfer(buffer, [buffer])).byteLength, 2e5);
});

test("attached bytes count what is copied and what is moved, each once", () => {
  const { encode } = pair();
  const moved = new ArrayBuffer(1000);
  const message = encode(["a".repeat(1e5), new Uint8Array(2e5), transfer(moved, [moved, moved])]);
  assert.equal(message.attachedBytes, 301_000);
  assert.equal(encode(1).attachedBytes, 0);
});

test("depth is limited, and a stack overflow counts as too deep", () => {
  const { send } = pair();
  const wrappers = [
    [1, (inner) => ({ inner })],
    [1, (inner) => [inner]],
    [2, (inner) => new Set([inner])],
  ];
  for (const [levels, wrap] of wrappers) {
    let value = 1;
    for (let i = 0; i < MAX_DEPTH; i += levels) value = wrap(value);
    assert.equal(send(value).constructor, value.constructor);
    assert.throws(() => send([value]), { code: "TOO_LARGE" });
  }
  const endless = {
    get a() {
      return this.a;
    },
  };
  assert.throws(() => send(endless), { code: "TOO_LARGE" });
});

test("keys are sent once, even amid keys that never repeat and after the cache has turned over", () => {
  const { encode, decode, send } = pair();
  const record = { "a long key that would show in the size": 1 };
  const size = () => {
    const message = encode(record);
    assert.deepEqual(decode(message), record);
    return message.bytes.length;
  };
  assert.ok(size() > 30 && size() > 30);
  for (let i = 0; i < 3000; i++) send({ [(i * 2654435761).toString(36)]: i });
  assert.equal(size(), 3);
  for (let i = 0; i < 3000; i++) {
    const twins = [0, 1, 2].map((n) => ({ [(i * 2654435761).toString(36)]: n }));
    assert.deepEqual(send(twins), twins);
  }
  assert.equal([size(), size(), size()][2], 3);
});

test("an idle encoder and decoder let go of large scratch memory, values and attachments", async () => {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const { encoder, decoder } = pair();
  const sendAndWatch = () => {
    const sent = [new Array(1e5).fill(0.5), "a".repeat(1e5)];
    encoder.message(NO_ROOM, sent);
    const { memory, startAt, attachments } = encoder;
    const got = decoder.message(memory, startAt, attachments, false);
    encoder.clear();
    assert.deepEqual(got, sent);
    assert.ok(memory.bytes.length > 8e5);
    return Object.entries({ scratch: memory.bytes.buffer, sent, got, attachments }).map(([name, value]) => [
      name,
      new WeakRef(value),
    ]);
  };
  for (let i = 0; i < 2; i++) {
    const watched = sendAndWatch();
    await nextTurn();
    collect();
    assert.deepEqual(
      watched.filter(([, ref]) => ref.deref()).map(([name]) => name),
      [],
    );
  }
});

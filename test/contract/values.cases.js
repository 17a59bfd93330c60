import fc from "fast-check";
import { transfer } from "stretto";
import { cloneable } from "../codec/arbitrary.js";
import { assert, env, listen, test } from "../harness/kit.js";
import { classes, HttpError, Money, Point } from "./classes.js";

test("values arrive as structuredClone would deliver them", async (t) => {
  const link = t.link("api");
  const property = fc.asyncProperty(fc.array(cloneable, { maxLength: 3 }), async (values) => {
    assert.same(await link.call.echoAll(...values), structuredClone(values));
  });
  await fc.assert(property, { seed: 20, numRuns: 150 });
});

test("so do values on either side of every change of route", async (t) => {
  const link = t.link("api");
  for (const size of [0, 1, 4095, 4096, 12_288, 16_384, 49_151, 49_152, 98_303, 98_304, 131_064, 131_072, 1_000_003]) {
    const bytes = new Uint8Array(size).map((_, i) => i * 31);
    const numbers = Array.from({ length: size >> 3 }, (_, i) => i / 7);
    const value = { bytes, again: bytes, numbers, ascii: "a".repeat(size), wide: "\ud800é".repeat(size >> 1) };
    assert.same(await link.call.echo(value), structuredClone(value));
  }
});

test("arguments are read at the call", async (t) => {
  const link = t.link("api");
  await link.ready;
  link.notify.busyFor(30);
  const make = () => ({ list: new Array(50_000).fill(1.5), bytes: new Uint8Array(300_000), map: new Map([[1, 2]]) });
  const value = make();
  const calls = [link.call.echo(value), link.call.echo(value)];
  value.list.fill(0);
  value.bytes.fill(1);
  value.map.clear();
  assert.same(await Promise.all(calls), [make(), make()]);
});

for (const when of ["before the link is ready", "once it is"]) {
  test(`transfer detaches arguments and results, ${when}`, async (t) => {
    const link = t.link("api");
    if (when === "once it is") await link.ready;
    for (const size of [8, 1 << 20]) {
      const bytes = new Uint8Array(size).fill(3);
      const call = link.call.echo({ deep: [transfer(bytes, [bytes.buffer])] });
      assert.equal(bytes.buffer.byteLength, 0);
      assert.same(await call, { deep: [new Uint8Array(size).fill(3)] });
      assert.same(await link.call.give(size), { given: new Uint8Array(size).fill(7) });
      assert.equal(await link.call.givenLength(), 0);
    }
  });

  test(
    `a view on shared memory crosses by reference, ${when}`,
    async (t) => {
      const link = t.link("slow-start");
      if (when === "once it is") await link.ready;
      const all = new Int32Array(new SharedArrayBuffer(16));
      await link.call.fill(all.subarray(1, 3), 5);
      assert.same([...all], [0, 5, 5, 0]);
    },
    { needs: (env) => env.shared },
  );
}

test("host objects go by the port", async (t) => {
  const link = t.link("api");
  const { blob } = await link.call.echo({ blob: new Blob(["inside"], { type: "text/plain" }) });
  assert.same([blob.type, await blob.text()], ["text/plain", "inside"]);
  const { port1, port2 } = new MessageChannel();
  t.defer(() => port1.close());
  const heard = new Promise((resolve) => listen(port1, resolve));
  await link.call.answerOn(transfer(port2, [port2]));
  assert.equal(await heard, "by port");
});

test("errors keep their class, name, message, stack, cause and own fields", async (t) => {
  const link = t.link("api", { classes });
  const error = await assert.rejects(link.call.fail(), { name: "RangeError", message: "too far" });
  assert(error instanceof RangeError && error.cause instanceof TypeError);
  assert.same([error.status, error.cause.message], [416, "inner"]);
  assert(error.stack.includes("fail"), error.stack);
  assert((await assert.rejects(link.call.failHttp())) instanceof HttpError);
  for (const thrown of [undefined, null, "text", { code: 1 }]) {
    assert.same(await Promise.allSettled([link.call.throwIt(thrown)]), [{ status: "rejected", reason: thrown }]);
  }
  await assert.rejects(link.call.failWithJunk(), { code: "E_REAL", message: "the real cause" });
  await assert.rejects(link.call.failWithGetter(), { message: "outer" });
});

test("instances of classes keep their prototype, at any depth", async (t) => {
  const link = t.link("api", { classes });
  assert.equal(await link.call.lengthOf(new Point(3, 4)), 5);
  const back = await link.call.echo(new Map([["k", [{ point: new Point(1, 2), money: new Money(250) }]]]));
  const [{ point, money }] = back.get("k");
  assert(point instanceof Point && money instanceof Money);
  assert.equal(money.cents, 250);
});

test("a class that one end lacks rejects that call alone", async (t) => {
  class Stranger {}
  const link = t.link("api", { classes: { Stranger } });
  await assert.rejects(link.call.echo({ first: new Stranger(), then2: { a: 1 } }), { message: /Stranger/ });
  await assert.rejects(link.call.failHttp(), { message: /HttpError/ });
  assert.same(await link.call.echo({ a: 2 }), { a: 2 });
});

test("what cannot be cloned rejects that call alone", async (t) => {
  const link = t.link("api");
  for (const ready of [false, true]) {
    if (ready) await link.ready;
    for (const bad of [Symbol("s"), new WeakMap(), Promise.resolve(), new MessageChannel().port1]) {
      await assert.rejects(link.call.echo({ fresh: 1, shape: [bad] }), { code: "NOT_CLONEABLE" });
    }
  }
  await assert.rejects(link.call.uncloneable(), { code: "NOT_CLONEABLE" });
  assert.throws(() => link.notify.echo(Symbol("s")), { code: "NOT_CLONEABLE" });
  assert.same(await link.call.echo({ fresh: 1, shape: [2] }), { fresh: 1, shape: [2] });
});

test("a getter that uses its own link is refused, and garbles nothing", async (t) => {
  const link = t.link("api");
  let inner;
  const value = {
    get a() {
      inner = link.call.add(1, 2).catch((error) => error.code);
      return 1;
    },
    b: "two",
  };
  assert.same(await link.call.echo(value), { a: 1, b: "two" });
  assert.equal(await inner, "UNSUPPORTED");
});

test("a message past the limits of size or depth rejects that call alone, either way", async (t) => {
  const link = t.link("api", { maxMessageBytes: 100_000 });
  await assert.rejects(link.call.echo(new Uint8Array(200_000)), { code: "TOO_LARGE", message: /maxMessageBytes/ });
  await assert.rejects(link.call.text(200_000), { code: "TOO_LARGE" });
  let deep = [];
  for (let i = 0; i < 20_000; i++) deep = [deep];
  await assert.rejects(link.call.echo(deep), { code: "TOO_LARGE", message: /deep/ });
  assert.equal((await link.call.text(50_000)).length, 50_000);
});

test("a call settles even if its error is over the limit", async (t) => {
  const link = t.link("api", { maxMessageBytes: 64 });
  await assert.rejects(link.call.text(1000), { code: "TOO_LARGE" });
  await assert.rejects(link.call.fail(), { code: "TOO_LARGE" });
  assert.equal(await link.call.add(1, 2), 3);
});

test(
  "a Buffer stays a Buffer, and carries only its own bytes",
  async (t) => {
    const back = await t.link("api").call.echo(Buffer.from("pooled"));
    assert(Buffer.isBuffer(back));
    assert.same([back.toString(), back.buffer.byteLength], ["pooled", 6]);
    const small = Buffer.from("pooled");
    const moved = await t.link("api").call.echo(transfer(small, [small.buffer]));
    // Bun has no pool, so there it really moves.
    assert.same([`${moved}`, moved.buffer.byteLength, `${small}`], ["pooled", 6, env.engine === "bun" ? "" : "pooled"]);
  },
  { needs: () => env.node },
);

// A large value crosses in parts, with turns of the event loop between them.
import { connect, transfer } from "stretto";
import { createScheduler } from "stretto/scheduler";
import { assert, env, test, until } from "../harness/kit.js";
import { busyFor, classes, Money, Point } from "./classes.js";
import { HOLDS, newFlag } from "./guarantees-kit.js";
import { table } from "./values-kit.js";

/** Rows for dozens of parts. */
const ROWS = 20_000;

const open = (t, options) => t.link("values", { classes, ...options });

test("a large argument, result or item arrives whole, and nothing overtakes it", async (t) => {
  const link = open(t);
  const rows = table(ROWS);
  for (const _ of ["before the link is ready", "once it is"]) {
    const order = [];
    link.notify.record(rows);
    link.notify.record("after");
    const calls = [link.call.echo(rows), link.call.echo("small")];
    for (const [i, call] of calls.entries()) call.then(() => order.push(i));
    assert.equal(JSON.stringify(await Promise.all(calls)), JSON.stringify([rows, "small"]));
    assert.same(order, [0, 1]);
  }
  assert.same(await link.call.log(), [ROWS, "after", ROWS, "after"]);
  const items = [];
  for await (const item of await link.call.tables(ROWS)) items.push(item);
  assert.equal(JSON.stringify(items), JSON.stringify([rows, "after"]));
});

/**
 * A link with both ends on this thread, and a list in twenty slow pieces. `turnsAtPieces` shows, for each piece that has
 * been decoded, how many timers had fired since the first.
 */
function openSlowly(t, options) {
  class Mark {}
  const turnsAtPieces = [];
  let turns = 0;
  const decode = () => {
    // Longer than a slice, however fast the machine is.
    busyFor(5);
    setTimeout(() => turns++);
    turnsAtPieces.push(turns);
    return new Mark();
  };
  const list = Array.from({ length: 20 }, () => [new Mark(), table(1000)]);
  const shared = { ...env.options, classes: { Mark: { class: Mark, encode: () => 0, decode } } };
  const { port1, port2 } = new MessageChannel();
  const link = connect(port1, shared);
  const far = connect(port2, { ...shared, ...options, expose: { give: () => list, count: ({ length }) => length } });
  t.defer(() => Promise.all([link.close(), far.close()]).then(() => port1.close()));
  return { link, list, turnsAtPieces };
}

test("timers run while a large argument or result is decoded", async (t) => {
  const { link, list, turnsAtPieces } = openSlowly(t);
  assert.equal(await link.call.count(list), 20);
  assert.equal((await link.call.give()).length, 20);
  const turnsFrom = (first) => turnsAtPieces[first + 19] - turnsAtPieces[first];
  assert(turnsFrom(0) >= 10 && turnsFrom(20) >= 10, `Timers had these turns: ${turnsAtPieces}`);
});

test("cycles, shared objects, classes, handles and transfers reach across parts", async (t) => {
  const link = open(t);
  const shared = new Point(1, 2);
  const bytes = new Uint8Array(64).fill(5);
  const callback = (text) => `${text} back`;
  const byId = new Map(table(ROWS).map((row) => [row.id, row]));
  const value = { shared, before: table(ROWS), byId, set: new Set(byId.values()), money: new Money(3) };
  value.tail = { value, shared, moved: transfer(bytes, [bytes.buffer]), rows: table(ROWS), callback };
  const back = await link.call.echo(value);
  assert.equal(bytes.length, 0);
  assert(back.tail.value === back && back.tail.shared === back.shared && back.shared instanceof Point);
  assert(back.set.size === ROWS && back.set.has(back.byId.get(ROWS - 1)));
  assert.same(
    [back.money.cents, back.tail.moved, back.tail.rows.at(-1)],
    [3, new Uint8Array(64).fill(5), table(ROWS).at(-1)],
  );
  assert.equal(await back.tail.callback("called"), "called back");
  assert.equal(await link.call.callLast([...table(ROWS), callback]), "called back");
});

test("a large value that proves unsendable rejects its own call alone, and uses nothing up", async (t) => {
  const link = open(t);
  for (const _ of ["before the link is ready", "once it is"]) {
    const bytes = new Uint8Array(8);
    const before = link.call.echo("before");
    const value = [table(ROWS), () => {}, transfer(bytes, [bytes.buffer]), table(ROWS), Symbol("junk")];
    await assert.rejects(link.call.echo(value), { code: "NOT_CLONEABLE", message: /arguments\[0]\[4]/ });
    assert.same([await before, bytes.length, link.stats().handles], ["before", 8, 0]);
    await assert.rejects(link.call.tableWithJunk(ROWS), { code: "NOT_CLONEABLE", message: /rows\[20000]\.owner/ });
    assert.same(await link.call.echo(table(3)), table(3));
  }
});

test("so does one that fails ahead of a transfer, whose mark stays unused", async (t) => {
  const link = open(t);
  await link.ready;
  for (const large of [new Uint8Array(20_000), table(ROWS)]) {
    const bytes = new Uint8Array(8);
    await assert.rejects(link.call.echo(large, Symbol("junk"), transfer(bytes, [bytes.buffer])), {
      code: "NOT_CLONEABLE",
    });
    assert.same(await link.call.echo(bytes), new Uint8Array(8));
  }
});

test("so does one that passes the limit in a late part", async (t) => {
  const link = open(t, { maxMessageBytes: 200_000 });
  await assert.rejects(link.call.echo(table(ROWS)), { code: "TOO_LARGE" });
  await assert.rejects(link.call.table(ROWS), { code: "TOO_LARGE" });
  assert.equal((await link.call.table(3000)).length, 3000);
});

test(
  "the receiver begins while the sender is still encoding",
  async (t) => {
    const link = open(t);
    const flag = newFlag();
    await link.call.raiseOnMoney(flag);
    let wasRaised;
    const last = {
      get field() {
        wasRaised = HOLDS.computes(flag);
        return 0;
      },
    };
    await link.call.record([new Money(1), table(ROWS), last]);
    assert(wasRaised);
  },
  // Safari's messages pass through the page, which is held here.
  { needs: (env) => env.shared && (env.engine !== "webkit" || env.transport === "shared") },
);

test("an abort in the middle of a large result rejects its call at once, and the link goes on", async (t) => {
  const { link, turnsAtPieces } = openSlowly(t);
  const controller = new AbortController();
  const call = link.with({ signal: controller.signal }).give();
  await until(() => turnsAtPieces.length > 0);
  controller.abort(new Error("enough"));
  await assert.rejects(call, { message: "enough" });
  assert(turnsAtPieces.length < 20);
  assert.equal(await link.call.count([1, 2]), 2);
});

test("so does a close, and the rest is not decoded", async (t) => {
  const { link, turnsAtPieces } = openSlowly(t);
  const call = link.call.give();
  await until(() => turnsAtPieces.length > 0);
  const closing = link.close();
  await assert.rejects(call, { code: "CLOSED" });
  await closing;
  assert(turnsAtPieces.length < 20);
});

test("an urgent job runs while its scheduler's link decodes", async (t) => {
  const scheduler = createScheduler();
  const { link, list, turnsAtPieces } = openSlowly(t, { scheduler });
  const call = link.call.count(list);
  await until(() => turnsAtPieces.length > 0);
  assert((await scheduler.run(() => turnsAtPieces.length, [], { deadline: 0 })) < 20);
  assert.equal(await call, 20);
});

const { join } = require("node:path");
const { Worker } = require("node:worker_threads");
const { connect, createPool, StrettoError, transfer } = require("stretto");
const { createScheduler } = require("stretto/scheduler");
const { Ring } = require("stretto/shared");
const { stayBusy } = require("./busy.js");

const spawn = () => new Worker(join(__dirname, "worker.js"));

const VALUES = {
  "a record": { id: 1, tags: ["a", "b"], at: { x: 0.5 } },
  "a list": [1, [2, { three: 3 }]],
  "long text": "word ".repeat(500),
  "very long text": "wörd ".repeat(500_000),
  "a map of dates": new Map([["then", new Date(5)]]),
  "a few floats": Float32Array.of(1, 2),
  "many floats": new Float32Array(2 ** 17).fill(1),
  "a large buffer": new ArrayBuffer(2 ** 19),
  "many rows": Array.from({ length: 20_000 }, (_, id) => ({ id })),
  "a dictionary": Object.fromEntries(Array.from({ length: 5000 }, (_, n) => [`key${n}`, { n }])),
};

describe.each(["shared", "message"])("over %s", (transport) => {
  let link;
  beforeEach(() => {
    link = connect(spawn(), { transport });
  });
  afterEach(async () => {
    jest.useRealTimers();
    await link.close();
  });

  test("values come back whole", async () => {
    for (const [name, value] of Object.entries(VALUES)) {
      const echoed = await link.call.echo(value);
      expect(echoed.byteLength ?? echoed).toEqual(value.byteLength ?? value);
      // Jest runs a test in a realm of its own. What the platform carries is of Node's, as with any worker.
      const isDecoded = transport === "shared" && !(value instanceof ArrayBuffer);
      if (isDecoded) expect([name, echoed.constructor === value.constructor]).toEqual([name, true]);
    }
  });

  test("transfers, callbacks, streams and shared memory work", async () => {
    const [bytes, small] = [Uint8Array.of(1, 2), Buffer.from("ab")];
    expect([...(await link.call.echo(transfer(bytes, [bytes.buffer]))), bytes.length]).toEqual([1, 2, 0]);
    expect(`${await link.call.echo(transfer(small, [small.buffer]))}`).toBe("ab");
    expect(await link.call.apply((n) => n + 1, 1)).toBe(2);
    const items = [];
    for await (const item of await link.call.upTo(3)) items.push(item);
    expect(items).toEqual([0, 1, 2]);
    const ring = new Ring(Int32Array, 8);
    const read = new Int32Array(2);
    await link.call.write(ring, [7, 8]);
    ring.read(read);
    expect([...read]).toEqual([7, 8]);
  });

  test("a file arrives whole, or is refused if it is jsdom's", async () => {
    const sizeOf = (blob) =>
      link.call.echo(blob).then(
        ({ size }) => size,
        ({ code }) => code,
      );
    const expected = globalThis.document ? "NOT_CLONEABLE" : 2;
    expect([await sizeOf(new Blob(["ab"])), await sizeOf(new File(["ab"], "name"))]).toEqual([expected, expected]);
  });

  test("errors arrive as their classes", async () => {
    await expect(link.call.fail()).rejects.toBeInstanceOf(RangeError);
    await expect(link.call.crash()).rejects.toBeInstanceOf(StrettoError);
  });

  test("a method can be spied on", async () => {
    await link.call.add(0, 0);
    const add = jest.spyOn(link.call, "add").mockResolvedValueOnce(42);
    expect([await link.call.add(1, 2), await link.call.add(1, 2)]).toEqual([42, 3]);
    expect(add).toHaveBeenCalledTimes(2);
    add.mockRestore();
    jest.spyOn(link.call, "echo").mockResolvedValueOnce("spied");
    expect([await link.call.add(2, 2), await link.call.echo(1)]).toEqual([4, "spied"]);
  });

  test("under fake timers calls are answered, and time out when the clock is moved", async () => {
    jest.useFakeTimers();
    for (let n = 0; n < 50; n++) {
      jest.advanceTimersByTime(60_000);
      expect(await link.call.add(n, 1)).toBe(n + 1);
    }
    expect(Math.round((await link.with({ timeout: 60_000 }).remaining()) / 10_000)).toBe(6);
    const call = link.with({ timeout: 60_000 }).never();
    jest.advanceTimersByTime(60_000);
    await expect(call).rejects.toMatchObject({ code: "TIMEOUT" });
    await link.close();
  });
});

test("a pool runs calls that have to wait, with their arguments as they were", async () => {
  const pool = createPool(spawn, { size: 2 });
  const floats = new Float32Array(2 ** 17).fill(1);
  const calls = [pool.call.add(1, 2), pool.call.echo({ list: [1] }), pool.call.echo(floats)];
  floats.fill(2);
  const [sum, record, echoed] = await Promise.all(calls);
  expect([sum, record, echoed[0]]).toStrictEqual([3, { list: [1] }, 1]);
  await pool.close();
});

test("a marked function is preempted", async () => {
  const state = { started: () => setTimeout(() => (state.interrupted = true)) };
  expect(await createScheduler().run(stayBusy, [state])).toBe("preempted");
});

test("a link may end after its test has, and Jest says nothing of it", async () => {
  const worker = spawn();
  expect(await connect(worker).call.add(1, 2)).toBe(3);
  worker.terminate();
});

import { Barrier, Latest, Mutex, Ring, Semaphore } from "stretto/shared";
import { assert, sleep, test } from "../harness/kit.js";

const SHARED = { needs: (env) => env.shared };
const BAD_OPTION = { code: "BAD_OPTION" };

const MAKERS = {
  Ring: () => new Ring(Float32Array, 4),
  Latest: () => new Latest(Float32Array, 4),
  Mutex: () => new Mutex(),
  Semaphore: () => new Semaphore(1),
  Barrier: () => new Barrier(2),
};
const KINDS = { Ring, Latest, Mutex, Semaphore, Barrier };

const counters = (length) => new Int32Array(new SharedArrayBuffer(4 * length));
const crew = (t, length) => Array.from({ length }, () => t.link("shared").call);
const sharedTest = (name, body) => test(name, body, SHARED);

test(
  "without shared memory, each structure says why and how to fix it",
  () => {
    const message = /not cross-origin isolated.*Cross-Origin-Opener-Policy|no SharedArrayBuffer.*Enable/;
    for (const make of Object.values(MAKERS)) assert.throws(make, { code: "UNSUPPORTED", message });
    assert.throws(() => Ring.from(new ArrayBuffer(1024)), BAD_OPTION);
  },
  { needs: (env) => !env.shared },
);

sharedTest("bad sizes, types and options are refused", () => {
  for (const size of [0, -1, 1.5, Number.NaN, Infinity, 2 ** 31, "4", undefined, null]) {
    const refusal = { ...BAD_OPTION, message: /size must be an integer from 1 to/ };
    for (const Kind of [Ring, Latest]) assert.throws(() => new Kind(Uint8Array, size), refusal);
    for (const Kind of [Semaphore, Barrier]) assert.throws(() => new Kind(size), refusal);
  }
  assert.throws(() => new Barrier(4097), BAD_OPTION);
  for (const type of [Array, DataView, "Float32Array", new Float32Array(1), undefined, null]) {
    for (const Kind of [Ring, Latest]) assert.throws(() => new Kind(type, 4), { ...BAD_OPTION, message: /^type/ });
  }
  for (const options of [{ channels: 0 }, { channels: 3 }, { channels: 0.5 }, { channels: "2" }, { chanels: 2 }, 2]) {
    assert.throws(() => new Ring(Float32Array, 4, options), BAD_OPTION);
  }
});

sharedTest("from opens a buffer of its own kind, and no other", () => {
  for (const [name, Kind] of Object.entries(KINDS)) {
    const { buffer } = MAKERS[name]();
    assert(Kind.from(buffer) instanceof Kind);
    const others = Object.keys(KINDS).filter((other) => other !== name);
    const unshared = new Uint8Array(buffer).slice().buffer;
    const longer = new Uint8Array(new SharedArrayBuffer(buffer.byteLength + 8));
    longer.set(new Uint8Array(buffer));
    const foreign = [new SharedArrayBuffer(1), new SharedArrayBuffer(1024), unshared, longer.buffer, undefined, {}];
    for (const wrong of [...foreign, ...others.map((other) => MAKERS[other]().buffer)]) {
      assert.throws(() => Kind.from(wrong), { ...BAD_OPTION, message: RegExp(name) });
    }
  }
});

sharedTest("a ring holds exactly its capacity, of any type, in whole frames", () => {
  for (const Type of [Int8Array, Uint8ClampedArray, Uint16Array, Float32Array, Float64Array, BigInt64Array]) {
    const of = (...values) => Type.from(values, Type === BigInt64Array ? BigInt : Number);
    const ring = Ring.from(new Ring(Type, 6, { channels: 2 }).buffer);
    assert.same([ring.capacity, ring.channels], [6, 2]);
    assert.equal(ring.write(of(1, 2, 3)), 2);
    assert.equal(ring.write(of(3, 4, 5, 6, 7, 8)), 4);
    assert.same([ring.readable, ring.writable, ring.write(of(9, 9))], [6, 0, 0]);
    const target = new Type(5);
    assert.equal(ring.read(target), 4);
    assert.same(target, of(1, 2, 3, 4, 0));
    for (const wrong of [new Int32Array(2), [1, 2], undefined]) {
      assert.throws(() => ring.write(wrong), { ...BAD_OPTION, message: RegExp(Type.name) });
      assert.throws(() => ring.read(wrong), BAD_OPTION);
    }
    assert.equal(ring.readable, 2);
  }
});

sharedTest("a Latest gives the newest value every time, and says whether it is new", () => {
  const latest = new Latest(Int16Array, 2);
  const read = () => {
    const target = Int16Array.of(-1, -1);
    return [Latest.from(latest.buffer).read(target), ...target];
  };
  assert.same(read(), [false, 0, 0]);
  for (const n of [1, 2, 3, 4]) Latest.from(latest.buffer).write(Int16Array.of(n, -n));
  for (const wrong of [new Int16Array(1), new Int16Array(3), new Uint16Array(2)]) {
    assert.throws(() => latest.write(wrong), BAD_OPTION);
    assert.throws(() => latest.read(wrong), BAD_OPTION);
  }
  assert.same(read(), [true, 4, -4]);
  assert.same(read(), [false, 4, -4]);
});

sharedTest("structures cross a link as arguments and results, at any depth", async (t) => {
  const [worker] = crew(t, 1);
  for (const [name, make] of Object.entries(MAKERS)) {
    assert.equal(await worker.kindOf(make()), name);
    assert((await worker.echo({ list: [make()] })).list[0] instanceof KINDS[name]);
  }
  const ring = MAKERS.Ring();
  (await worker.echo(ring)).write(Float32Array.of(1, 2, 3));
  assert.equal(ring.readable, 3);
});

/** Structures on which each wait must wait. */
function stuckWaits() {
  const [empty, full, semaphore] = [MAKERS.Ring(), MAKERS.Ring(), MAKERS.Semaphore()];
  const mutex = MAKERS.Mutex();
  full.write(new Float32Array(3));
  semaphore.tryAcquire();
  mutex.tryLock();
  return [
    [empty, "waitForData", 1],
    [full, "waitForRoom", 2],
    [semaphore, "acquire"],
    [MAKERS.Barrier(), "wait"],
    [mutex, "lock"],
  ];
}

sharedTest("every wait ends by its time-out, and refuses a bad one", async (t) => {
  const [worker] = crew(t, 1);
  for (const [structure, method, ...args] of stuckWaits()) {
    const blocking = (timeout) => worker.invoke(structure, method, ...args, timeout);
    const async = (timeout) => structure[`${method}Async`](...args, timeout);
    for (const wait of [blocking, async]) {
      for (const timeout of [-1, Number.NaN, "5", null]) await assert.rejects(wait(timeout), BAD_OPTION);
      assert.equal(await wait(0), false, method);
      const start = performance.now();
      assert.equal(await wait(10), false, method);
      assert(performance.now() - start > 9, `${method} gave up early`);
    }
  }
  for (const count of [0, 5, 1.5]) {
    await assert.rejects(MAKERS.Ring().waitForDataAsync(count), BAD_OPTION);
    await assert.rejects(worker.invoke(MAKERS.Ring(), "waitForRoom", count), BAD_OPTION);
  }
});

test(
  "on a page, each blocking form names its async form, and changes nothing",
  async () => {
    const barrier = new Barrier(2);
    const waits = [
      [MAKERS.Ring(), "waitForData"],
      [MAKERS.Ring(), "waitForRoom"],
      [new Mutex(), "lock"],
      [new Semaphore(1), "acquire"],
      [barrier, "wait"],
    ];
    for (const [structure, method] of waits) {
      assert.throws(() => structure[method](), { code: "UNSUPPORTED", message: RegExp(`${method}Async`) });
    }
    assert.equal(await barrier.waitAsync(0), false);
  },
  { needs: (env) => env.shared && !env.node },
);

sharedTest("a mutex knows its thread", async (t) => {
  const [worker] = crew(t, 1);
  const mutex = new Mutex();
  const twin = Mutex.from(mutex.buffer);
  assert.throws(() => mutex.unlock(), BAD_OPTION);
  assert.equal(await worker.invoke(mutex, "lock"), true);
  await assert.rejects(worker.invoke(mutex, "lock"), { code: "DEADLOCK" });
  assert.throws(() => mutex.unlock(), BAD_OPTION);
  assert.equal(mutex.tryLock(), false);
  await worker.invoke(mutex, "unlock");

  const log = [];
  const turns = [mutex, twin, mutex].map(async (each) => {
    log.push(await each.lockAsync());
    await sleep(2);
    log.push("leaves");
    twin.unlock();
  });
  await Promise.all(turns);
  assert.same(log, [true, "leaves", true, "leaves", true, "leaves"]);
});

sharedTest("a semaphore has only its permits", () => {
  const semaphore = new Semaphore(2);
  assert.throws(() => semaphore.release(), BAD_OPTION);
  assert.same([semaphore.tryAcquire(), semaphore.tryAcquire(), semaphore.tryAcquire()], [true, true, false]);
  semaphore.release();
  semaphore.release();
  assert.throws(() => semaphore.release(), BAD_OPTION);
});

sharedTest("a reset fails the waits under way, and forgets a party that died", async (t) => {
  const barrier = new Barrier(3);
  const arrivals = () => Atomics.load(new Int32Array(barrier.buffer), 32) & 0xfff;
  const [doomed, survivor] = [t.link("shared"), t.link("shared")];
  const dying = doomed.call.invoke(barrier, "waitAsync").catch(() => {});
  const waiting = survivor.call.invoke(barrier, "wait");
  while (arrivals() < 2) await sleep(1);
  await Promise.all([doomed.close(), dying]);
  barrier.reset();
  assert.equal(await waiting, false);

  const early = [barrier.waitAsync(), barrier.waitAsync()];
  assert.equal(arrivals(), 2);
  assert.same(await Promise.all([...early, survivor.call.invoke(barrier, "wait")]), [true, true, true]);
});

sharedTest("a party that wakes late still tells a reset from a meeting", async () => {
  const barrier = new Barrier(2);
  const forgotten = barrier.waitAsync();
  barrier.reset();
  const met = [barrier.waitAsync(), barrier.waitAsync()];
  barrier.reset();
  assert.same(await Promise.all([forgotten, ...met]), [false, true, true]);
});

sharedTest("a barrier holds its most parties", async () => {
  const barrier = new Barrier(4096);
  const early = Array.from({ length: 4094 }, () => barrier.waitAsync());
  assert.equal(await barrier.waitAsync(0), false);
  assert((await Promise.all([...early, barrier.waitAsync(), barrier.waitAsync()])).every(Boolean));
});

sharedTest("under stress, a tiny ring delivers every number", async (t) => {
  const [worker] = crew(t, 1);
  const ring = new Ring(Float32Array, 6, { channels: 2 });
  const total = 1500;
  const writing = worker.count(ring, total);
  const target = new Float32Array(5);
  for (let received = 0; received < total; ) {
    await ring.waitForDataAsync();
    for (const value of target.subarray(0, ring.read(target))) assert.equal(value, ++received);
  }
  await writing;
  assert.equal(ring.readable, 0);
});

sharedTest("under stress, a Latest is never torn and never goes back", async (t) => {
  const [worker] = crew(t, 1);
  const [latest, stop] = [new Latest(Float32Array, 512), new Semaphore(1)];
  stop.tryAcquire();
  const writing = worker.publish(latest, stop);
  const value = new Float32Array(512);
  try {
    for (let reads = 0, news = 0; news < 200; reads++) {
      const [last] = value;
      const fresh = latest.read(value);
      assert(
        value.every((element) => element === value[0]),
        "torn",
      );
      assert(fresh ? value[0] > last : value[0] === last, "out of order");
      if (fresh) news++;
      if (reads % 500 === 0) await sleep(0);
    }
  } finally {
    stop.release();
  }
  const last = await writing;
  latest.read(value);
  assert.equal(value[511], last);
});

sharedTest("under stress, a mutex loses no increment", async (t) => {
  const [mutex, start, counter] = [new Mutex(), new Barrier(4), counters(1)];
  const working = crew(t, 3).map((worker) => worker.increment(mutex, start, counter, 10_000));
  await start.waitAsync();
  for (let i = 0; i < 300; i++) {
    await mutex.lockAsync();
    counter[0] += await 1;
    mutex.unlock();
  }
  await Promise.all(working);
  assert.equal(counter[0], 30_300);
});

sharedTest("under stress, a semaphore admits its permits and no more", async (t) => {
  const [semaphore, start, inside] = [new Semaphore(2), new Barrier(4), counters(2)];
  const most = await Promise.all(crew(t, 4).map((worker) => worker.crowd(semaphore, start, inside, 5000)));
  assert(Math.max(...most) <= 2, `${most} inside`);
  assert.same([semaphore.tryAcquire(), semaphore.tryAcquire(), semaphore.tryAcquire()], [true, true, false]);
});

sharedTest("under stress, a barrier keeps its parties in step, though one keeps withdrawing", async (t) => {
  const [barrier, reached] = [new Barrier(3), counters(3)];
  const early = await Promise.all(crew(t, 3).map((worker, me) => worker.march(barrier, reached, me, 500)));
  assert.same(early, [0, 0, 0]);
});

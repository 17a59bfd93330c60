// What needs Node: a second copy of the package, another realm, the heap's statistics, a process's life.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { runInNewContext } from "node:vm";
import { buildSync } from "esbuild";
import { Barrier, Latest, Mutex, Ring, Semaphore } from "stretto/shared";
import { Random } from "../../dist/lab/statistics/random.js";
import { reviveStructure, structureBuffer } from "../../dist/shared/registry.js";

const root = fileURLToPath(new URL("../..", import.meta.url));

const bundle = (options) =>
  buildSync({
    entryPoints: [`${root}dist/shared/index.js`],
    bundle: true,
    write: false,
    globalName: "shared",
    ...options,
  }).outputFiles[0].text;
const copy = new Function(`${bundle()}; return shared;`)();

const node = (script, ...flags) =>
  execFileSync(process.execPath, [...flags, "--input-type=module", "-e", script], { cwd: root, timeout: 20_000 })
    .toString()
    .trim();

test("a ring of any capacity behaves as a queue, whichever of several objects is used", () => {
  const random = new Random(1);
  for (const [capacity, channels] of [
    [1, 1],
    [3, 1],
    [6, 3],
    [128, 2],
    [300, 1],
    [1001, 7],
    [140_000, 2],
  ]) {
    const first = new Ring(Int32Array, capacity, { channels });
    const rings = [first, Ring.from(first.buffer), copy.Ring.from(structuredClone(first.buffer))];
    let written = 0;
    let read = 0;
    for (let step = 0; step < (capacity > 2000 ? 60 : 2000); step++) {
      const ring = rings[random.below(3)];
      const array = new Int32Array(random.below(capacity + 3));
      const frames = (limit) => Math.floor(Math.min(array.length, limit) / channels) * channels;
      if (random.below(2)) {
        const expected = frames(capacity - written + read);
        assert.equal(ring.write(array.map((_, i) => written + i + 1)), expected);
        written += expected;
      } else {
        const expected = frames(written - read);
        assert.equal(ring.read(array), expected);
        assert.ok(array.every((value, i) => value === (i < expected ? read + i + 1 : 0)));
        read += expected;
      }
      assert.deepEqual([ring.readable, ring.writable], [written - read, capacity - written + read]);
    }
    assert.ok(read > 2 * capacity, "the positions wrapped");
  }
});

test("the registry knows the structures of any copy of the package, and nothing else", async () => {
  for (const from of [{ Barrier, Latest, Mutex, Ring, Semaphore }, copy]) {
    const made = {
      Ring: new from.Ring(Uint8Array, 1),
      Latest: new from.Latest(Uint8Array, 1),
      Mutex: new from.Mutex(),
      Semaphore: new from.Semaphore(1),
      Barrier: new from.Barrier(1),
    };
    for (const [name, structure] of Object.entries(made)) {
      // The registry's own copy of the class, which is not the one in the entry's bundle.
      const { [name]: Kind } = await import(`../../dist/shared/${name.toLowerCase()}.js`);
      assert.equal(structureBuffer(structure), structure.buffer);
      assert.ok(reviveStructure(structure.buffer) instanceof Kind);
      assert.equal(structureBuffer({ ...structure }), undefined);
    }
  }
  assert.equal(structureBuffer(new Int32Array(new SharedArrayBuffer(4))), undefined);
  assert.throws(() => reviveStructure(new SharedArrayBuffer(1024)), { code: "BAD_OPTION" });
});

test("copies of the package agree on which thread holds a mutex", () => {
  const mutex = new Mutex();
  const twin = copy.Mutex.from(structuredClone(mutex.buffer));
  mutex.lock();
  assert.throws(() => twin.lock(50), { code: "DEADLOCK" });
  twin.unlock();
  assert.ok(mutex.tryLock());
});

test("it works in a realm with nothing but the language, on that realm's arrays and ours", () => {
  const script = `${bundle()}; [new shared.Ring(type, 4), new shared.Latest(Float32Array, 2), Float32Array.of(1, 2)]`;
  const [ring, latest, source] = runInNewContext(script, { type: Float32Array });
  const target = new Float32Array(2);
  assert.equal(ring.write(source), 2);
  assert.equal(ring.read(target), 2);
  latest.write(target.reverse());
  assert.equal(latest.read(source), true);
  assert.deepEqual([...source], [2, 1]);
});

test("reading and writing allocate nothing", () => {
  const [quiet, control] = JSON.parse(
    node(
      `import { Latest, Ring } from "stretto/shared";
      const [ring, latest, block] = [new Ring(Float32Array, 1000), new Latest(Float32Array, 300), new Float32Array(300)];
      block.fill(0.1);
      const bytesPerRound = (array) => {
        const before = process.memoryUsage().heapUsed;
        for (let i = 0; i < 20_000; i++) ring.write(array()), ring.read(block), latest.write(block), latest.read(block);
        return Math.abs(process.memoryUsage().heapUsed - before) / 20_000;
      };
      const same = () => block;
      const least = (array) => Math.min(...Array.from({ length: 12 }, () => (gc(), bytesPerRound(array))));
      console.log(JSON.stringify([least(same), least(() => block.subarray(0))]));`,
      "--expose-gc",
      "--min-semi-space-size=32",
      // Unoptimised code boxes each float that it copies, and on a busy machine a compiler thread can finish too late.
      "--no-concurrent-recompilation",
    ),
  );
  assert.ok(quiet < 1, `${quiet} bytes a round`);
  assert.ok(control > 16, `one subarray a round shows as ${control} bytes`);
});

for (const [name, prelude] of [
  ["with", ""],
  ["without", "delete Atomics.waitAsync;"],
]) {
  test(`a pending wait keeps Node alive, and a finished one does not, ${name} waitAsync`, () => {
    const script = `import { Mutex } from "stretto/shared"; ${prelude}
      const mutex = new Mutex();
      mutex.lock();
      console.log(await mutex.lockAsync(20));
      setTimeout(() => mutex.unlock(), 20).unref();
      console.log(await mutex.lockAsync());`;
    assert.equal(node(script), "false\ntrue");
  });
}

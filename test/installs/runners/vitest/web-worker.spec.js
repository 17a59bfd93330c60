import { connect, createPool, transfer } from "stretto";
import { createScheduler } from "stretto/scheduler";
import { expect, onTestFinished, test, vi } from "vitest";
import { stayBusy } from "./busy.js";

const spawn = () => new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
const spawnLate = () => new Worker(new URL("./late-worker.js", import.meta.url), { type: "module" });
const spawnImporting = () => new Worker(new URL("./importing-worker.js", import.meta.url), { type: "module" });
const spawnBroken = () => new Worker(new URL("./broken-worker.js", import.meta.url), { type: "module" });

function linkTo(worker, options) {
  const link = connect(worker, options);
  onTestFinished(() => link.close());
  return link;
}

test("a worker is called, streams, and calls back", async () => {
  const link = linkTo(spawn(), { expose: { who: () => "the test" } });
  const bytes = Uint8Array.of(1, 2);
  expect([...(await link.call.echo(transfer(bytes, [bytes.buffer])))]).toEqual([1, 2]);
  expect([await link.call.add(1, 2), await link.call.askBack(), bytes.length]).toEqual([3, "the test", 0]);
  const items = [];
  for await (const item of await link.call.upTo(3)) items.push(item);
  expect(items).toEqual([0, 1, 2]);
  expect(() => link.sync.add(1, 2)).toThrow(expect.objectContaining({ code: "UNSUPPORTED" }));
});

test("each worker that starts after another has its own state", async () => {
  for (let round = 0; round < 3; round++) expect(await linkTo(spawn()).call.count()).toBe(1);
});

test("a pool fills all its places", async () => {
  const pool = createPool(spawn, { size: 3 });
  await pool.ready;
  expect(await pool.broadcast.add(1, 2)).toEqual([3, 3, 3]);
  await pool.close();
});

test("workers of different files are told apart, also one that gets its link late", async () => {
  const [unlinked, late] = [spawn(), linkTo(spawnLate())];
  expect(await late.call.name()).toBe("late");
  expect(await linkTo(unlinked).call.add(1, 2)).toBe(3);
});

test("a worker's file may leave expose to a file that it imports", async () => {
  const [importing, plain] = [linkTo(spawnImporting()), linkTo(spawn())];
  expect([await importing.call.name(), await plain.call.add(1, 2)]).toEqual(["late", 3]);
});

test("calls reject when a worker throws, is terminated, or closes itself", async () => {
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  await expect(linkTo(spawnBroken()).call.add(1, 2)).rejects.toMatchObject({ code: "WORKER_FAILED" });
  logged.mockRestore();
  const worker = spawn();
  const link = linkTo(worker);
  await link.ready;
  const pending = link.call.never();
  worker.terminate();
  await expect(pending).rejects.toMatchObject({ code: "WORKER_FAILED" });
  await expect(linkTo(spawn()).call.leave()).rejects.toMatchObject({ code: "WORKER_FAILED" });
});

test("a method can be spied on", async () => {
  const link = linkTo(spawn());
  const add = vi.spyOn(link.call, "add").mockResolvedValueOnce(42);
  expect([await link.call.add(1, 2), await link.call.add(1, 2)]).toEqual([42, 3]);
  expect(add).toHaveBeenCalledWith(1, 2);
  add.mockRestore();
  vi.spyOn(link.call.todos, "add").mockResolvedValueOnce("spied");
  expect([await link.call.add(2, 2), await link.call.todos.add("milk")]).toEqual([4, "spied"]);
  expect(add).not.toHaveBeenCalled();
});

test("a marked function is preempted", async () => {
  const state = { started: () => setTimeout(() => (state.interrupted = true)) };
  expect(await createScheduler().run(stayBusy, [state])).toBe("preempted");
});

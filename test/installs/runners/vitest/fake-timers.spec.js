import { Worker as Thread } from "node:worker_threads";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";

// As a setup file would, this fakes the timers before Stretto is loaded.
vi.useFakeTimers();
const { connect, createPool } = await import("stretto");
const path = `${import.meta.dirname}/worker.js`;

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

describe.each([
  ["a thread", () => new Thread(path)],
  ["a simulated worker", () => new Worker(path, { type: "module" })],
])("under fake timers, %s", (_, spawn) => {
  test("answers, however far the clock is moved", async () => {
    const [link, pool] = [connect(spawn()), createPool(spawn, { size: 2 })];
    for (let n = 0; n < 50; n++) {
      vi.advanceTimersByTime(60_000);
      expect([await link.call.add(n, 1), await pool.call.add(n, 2)]).toEqual([n + 1, n + 2]);
    }
    await Promise.all([link.close(), pool.close()]);
    expect(vi.getTimerCount()).toBe(0);
  });

  test("times out when the clock is moved past the timeout", async () => {
    const link = connect(spawn());
    await link.ready;
    vi.advanceTimersByTime(3_600_000);
    const left = await link.with({ timeout: 60_000 }).remaining();
    expect(Math.round(left / 10_000)).toBe(6);
    const call = link.with({ timeout: 60_000 }).never();
    vi.advanceTimersByTime(60_000);
    await expect(call).rejects.toMatchObject({ code: "TIMEOUT" });
    await link.close();
  });
});

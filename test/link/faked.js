// A test's environment, as Jest, Vitest and node:test make it. Prints what came of each step. Arguments: scenario, transport.
import { mock } from "node:test";
import { isMainThread, Worker } from "node:worker_threads";

const [scenario, transport] = process.argv.slice(2);
const spawn = () => new Worker(new URL(import.meta.url));
const codeOf = (call) => call.catch((error) => error.code);

/** Stops every timer and the clock. Returns the function that moves them. */
function fakeTime() {
  let time = 0;
  mock.timers.enable({ apis: ["setTimeout", "setInterval", "setImmediate"] });
  mock.method(performance, "now", () => time);
  return (ms) => {
    time += ms;
    mock.timers.tick(ms);
  };
}

const scenarios = {
  async frozen({ connect, createPool }) {
    const tick = fakeTime();
    const [link, pool] = [connect(spawn(), { transport }), createPool(spawn, { transport, size: 2, retireAfter: 20 })];
    let sum = 0;
    for (let n = 0; n < 50; n++) {
      tick(60_000);
      sum += (await link.call.echo(1)) + (await pool.call.echo(1));
    }
    const crashed = await codeOf(pool.call.crash());
    await Promise.all([link.close(), pool.close()]);
    return [sum, crashed];
  },

  async timeout({ connect }) {
    const link = connect(spawn(), { transport });
    await link.ready;
    const tick = fakeTime();
    const minutesLeft = async () => Math.round((await link.with({ timeout: 600_000 }).remaining()) / 60_000);
    tick(3_600_000);
    const ahead = await minutesLeft();
    const call = codeOf(link.with({ timeout: 600_000 }).never());
    tick(600_000);
    const moved = await call;
    const unmoved = await codeOf(link.with({ timeout: 20 }).never());
    mock.reset();
    return [ahead, moved, unmoved, await minutesLeft()];
  },

  async blocking({ connect }) {
    const { Semaphore } = await import("stretto/shared");
    fakeTime();
    const link = connect(spawn(), { syncTimeout: 20 });
    await link.ready;
    const semaphore = new Semaphore(1);
    semaphore.acquire();
    return [await codeOf((async () => link.sync.never())()), semaphore.acquire(20)];
  },

  async spy({ connect }) {
    const link = connect(spawn(), { transport });
    const spy = mock.method(link.call, "echo", async () => "spied");
    const spied = await link.call.echo(1);
    spy.mock.restore();
    return [spied, await link.call.echo(1), "other" in link.call];
  },

  async bare({ connect, createPool, transfer }) {
    const [link, pool] = [connect(spawn(), { transport }), createPool(spawn, { transport, size: 1 })];
    const [text, bytes] = ["word ".repeat(500), new Uint8Array(2 ** 20)];
    const calls = [link.call.echo(text), pool.call.echo(transfer(bytes, [bytes.buffer]))];
    const [echoed, moved] = await Promise.all(calls);
    return [echoed === text, moved.length, bytes.length, await codeOf(link.call.crash())];
  },
};

if (isMainThread) {
  const MISSING = ["TextEncoder", "TextDecoder", "MessagePort", "MessageChannel", "structuredClone", "setImmediate"];
  if (scenario === "bare") for (const name of MISSING) delete globalThis[name];
  console.log(JSON.stringify(await scenarios[scenario](await import("stretto"))));
} else {
  const { currentJob, expose } = await import("stretto");
  expose({
    echo: (value) => value,
    never: () => new Promise(() => {}),
    remaining: () => currentJob().remaining(),
    crash: () => new Promise(() => setTimeout(() => null.field)),
  });
}

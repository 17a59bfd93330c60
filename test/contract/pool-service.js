test("ready resolves though workers retire all the time", async (t) => {
  const { pool } = openPool(t, { size: 3, retireAfter: 1 });
  let isReady = false;
  const keepCalling = async () => {
    while (!isReady) await pool.call.id();
  };
  const loops = range(4).map(keepCalling);
  await pool.ready;
  isReady = true;
  await Promise.all(loops);
  assert(pool.stats().completed >= 4);
});

test("leaving a map ends the streams that it has not handed out", async (t) => {
  const { pool } = openPool(t);
  for await (const stream of pool.map("count", [1, 2, 3])) {
    await readAll(stream);
    await until(() => pool.stats().completed > 1);
    assert.same(pool.stats().busy, 1);
    break;
  }
  await until(() => pool.stats().busy === 0);
});

test("a call with nested arguments goes to an idle worker, after many short calls too", async (t) => {
  const { pool, release, started } = openPool(t, { size: 2 });
  await pool.ready;
  for (const i of range(500)) await pool.call.holdOrEcho(i);
  const held = pool.call.holdOrEcho("a");
  assert.same(await pool.call.holdOrEcho({ a: { b: 1 } }), { a: { b: 1 } });
  await started("a");
  release("a");
  await held;
});

test("while starts fail, a worker with a stream takes the calls", async (t) => {
  let starts = 0;
  // The second start fails, and all after it hang.
  const setup = () => ++starts > 1 && (starts > 2 ? new Promise(() => {}) : Promise.reject(new Error("no database")));
  const { pool } = openPool(t, { size: 3, minSize: 1, setup, startTimeout: 1e6 });
  await pool.ready;
  const { stream, id } = await startStream(pool.call, "a");
  assert.same(await pool.call.id(), id);
  await stream.return();
});

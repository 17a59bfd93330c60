import { Worker } from "node:worker_threads";
import { connect } from "stretto";
import { expect, test } from "vitest";

test("a thread runs TypeScript through tsx", async () => {
  const link = connect(new Worker(`${import.meta.dirname}/start-typed-worker.js`));
  expect(await link.call.add(1, 2)).toBe(3);
  await link.close();
});

import type { Context, Order, Row } from "./suite.ts";
import { SUITES } from "./suites/index.ts";

/** Runs an order's cases on this thread. A case that fails is reported, and the rest go on. */
export async function execute(
  order: Order,
  cpuShare: Context["cpuShare"],
  report: (row: Row) => Promise<void>,
): Promise<void> {
  const { engine, suite } = order;
  const cases = SUITES.find(({ name }) => name === suite)?.cases ?? [];
  for (const { name, run } of cases.filter(({ name }) => order.cases.includes(name))) {
    const findings = await run({ ...order, cpuShare }).catch((error) => ({ error: String(error) }));
    await report({ engine, suite, name, ...findings });
  }
}

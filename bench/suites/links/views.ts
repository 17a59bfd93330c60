import { type Measurement, type MeasureOptions, measure } from "../../../src/lab/measure/index.ts";
import { expectResult } from "../cases.ts";

const SIZES = { "1 KiB view": 2 ** 10, "64 MiB view": 2 ** 26 };

/** What the other end serves. Each gives a number back, one from its argument and one from shared memory. */
export const viewApi = {
  same: (value: number): number => value,
  last: (view: Int32Array): number => view[view.length - 1],
};

/**
 * Times a small call against calls that pass a view. The number to come back is written into the view just before
 * each call, so a copy kept from an earlier call would give a wrong answer.
 */
export async function measureViews(
  peer: { same(value: number): unknown; last(view: Int32Array): unknown },
  introduce: (view: Int32Array) => Promise<unknown>,
  options: MeasureOptions,
): Promise<Measurement> {
  const contenders = [{ name: "small call", run: (value: number) => peer.same(value) }];
  for (const [name, bytes] of Object.entries(SIZES)) {
    const view = new Int32Array(new SharedArrayBuffer(bytes));
    await introduce(view);
    const run = (value: number): unknown => {
      view[view.length - 1] = value;
      return peer.last(view);
    };
    contenders.push({ name, run });
  }
  let count = 0;
  const check = (value: number, output: unknown): void => expectResult(output, value);
  return measure(contenders, { next: () => ++count, check, checkEveryRun: true }, options);
}

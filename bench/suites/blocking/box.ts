import type { Rect } from "../../../src/lab/suites/blocking/protocol.ts";

/** A rectangle that depends on `index`: what stands in for an element's where there is no DOM. */
export function box(index: number): Rect {
  const x = index + 0.5;
  return { x, y: 20.25, width: 300.75, height: 40.5, top: 20.25, right: x + 300.75, bottom: 60.75, left: x };
}

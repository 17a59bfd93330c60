import type { Figure, Point } from "../results/format.ts";

/** A point. A text `x` is a category; `until` makes a bar span from `x` to there. */
export interface ChartPoint extends Point {
  until?: number;
}

/** Named points. Series of one name share a colour and a place in the legend. */
export interface ChartSeries {
  name: string;
  points: ChartPoint[];
  /** Default "line", which has dots where the points are few. */
  style?: "line" | "dashed" | "bars";
  /** The theme's colour to use. Default: the next. */
  colour?: number;
}

/** Everything that a plot shows, as plain data. */
export interface Chart extends Omit<Figure, "mark" | "series"> {
  series: ChartSeries[];
}

/** A suite's stored figure as a chart. */
export function chartOf({ title, caption, better, mark, x, y, series }: Figure): Chart {
  const style = mark === "bars" ? "bars" : "line";
  return { title, caption, better, x, y, series: series.map(({ name, points }) => ({ name, points, style })) };
}

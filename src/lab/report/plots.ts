import * as Plot from "@observablehq/plot";
import type { Axis } from "../results/format.ts";
import type { Chart, ChartPoint, ChartSeries } from "./chart.ts";
import { download } from "./dom.ts";
import { formatValue } from "./units.ts";

/** The colour of each series, by its name. */
type Colours = Map<string, string>;

const SVG = "http://www.w3.org/2000/svg";
const HEIGHT = 260;
const COLOURS = 8;
const SYMBOLS = ["circle", "square", "triangle", "diamond", "star", "cross", "wye"] as const;
const CHARACTER_WIDTH = 6.8;
const LEGEND_ROW = 19;
const MAX_DOTS = 40;

function axisTitle({ label, unit }: Axis): string {
  return unit && unit !== "ms" && unit !== "bytes" ? `${label} (${unit})` : label;
}

/** At most `most` round values that span a logarithmic axis; none where the span is too short for them. */
function logTicks(values: number[], unit: string | undefined, most: number): number[] | undefined {
  const low = values.reduce((a, b) => Math.min(a, b), Infinity);
  const high = values.reduce((a, b) => Math.max(a, b), 0);
  const decade = (power: number): number =>
    unit === "bytes" && power > 0 ? 1024 ** Math.floor(power / 3) * 10 ** (power % 3) : 10 ** power;
  for (const steps of [[1, 2, 3, 5, 7], [1, 2, 5], [1, 3], [1]]) {
    const ticks: number[] = [];
    for (let power = Math.floor(Math.log10(low)) - 1; decade(power) <= high; power++) {
      ticks.push(...steps.map((step) => step * decade(power)).filter((tick) => tick >= low && tick <= high));
    }
    if (ticks.length < 2) return undefined;
    if (ticks.length <= most) return ticks;
    if (steps.length === 1) return ticks.filter((_, index) => index % Math.ceil(ticks.length / most) === 0);
  }
  return undefined;
}

function numberScale(axis: Axis, values: number[], ticks: number): Plot.ScaleOptions {
  const common = { label: axisTitle(axis), labelArrow: "none", ticks } as const;
  const tickFormat = (value: number): string => formatValue(value, axis.unit);
  if (axis.scale !== "log" && axis.unit === "bytes") {
    // Steps of a power of two give round figures in KiB and MiB.
    const [low, high] = [Math.min(0, ...values), Math.max(ticks, ...values)];
    const step = 2 ** Math.ceil(Math.log2((high - low) / ticks));
    const first = Math.ceil(low / step);
    const round = Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
    return { ...common, type: "linear", ticks: round, tickFormat };
  }
  if (axis.scale !== "log") return { ...common, type: "linear", tickFormat };
  const round = logTicks(values, axis.unit, ticks);
  const ends = [...new Set([Math.min(...values), Math.max(...values)])];
  return { ...common, type: "log", ticks: round ?? ends, tickFormat };
}

function svgElement(name: string, attributes: Record<string, string | number>, text = ""): SVGElement {
  const element = document.createElementNS(SVG, name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
  element.textContent = text;
  return element;
}

function hasDots({ style, points }: ChartSeries): boolean {
  return style !== "bars" && style !== "dashed" && points.length <= MAX_DOTS;
}

/** Series of one name share a symbol, as they share a colour. */
function symbolOf(name: string, colours: Colours): Plot.SymbolName {
  return SYMBOLS[[...colours.keys()].indexOf(name) % SYMBOLS.length];
}

/** A symbol as the plots draw it, about 10 px wide and centred on the origin. */
function symbolElement(symbol: Plot.SymbolName): SVGElement {
  const drawn = Plot.dot([symbol], { symbol: Plot.identity, r: 4.5, frameAnchor: "middle" }).plot();
  return svgElement("path", { d: drawn.querySelector("path")?.getAttribute("d") ?? "" });
}

/** The legend lies inside the SVG, so that an exported plot explains itself. */
function legend(series: ChartSeries[], colours: Colours, width: number): { group: SVGElement; height: number } {
  const group = svgElement("g", { "aria-label": "legend", "text-anchor": "start" });
  if (colours.size < 2) return { group, height: 0 };
  let [x, y] = [0, 12];
  for (const [name, fill] of colours) {
    const length = 28 + name.length * CHARACTER_WIDTH;
    if (x > 0 && x + length > width) [x, y] = [0, y + LEGEND_ROW];
    const sample = svgElement("g", { fill, transform: `translate(${x + 6},${y - 4})` });
    const isDotted = series.some((one) => one.name === name && hasDots(one));
    const swatch = { x: -5, y: -5, width: 10, height: 10, rx: 2 };
    sample.append(isDotted ? symbolElement(symbolOf(name, colours)) : svgElement("rect", swatch));
    group.append(sample, svgElement("text", { x: x + 16, y }, name));
    x += length;
  }
  return { group, height: y + 10 };
}

/** Leaves out the points that the axes cannot show. */
function drawable({ x, y, series }: Chart): ChartSeries[] {
  const fits = (value: number | string, axis: Axis): boolean =>
    typeof value === "string" || (Number.isFinite(value) && (axis.scale !== "log" || value > 0));
  return series
    .map((one) => ({
      ...one,
      points: one.points
        .filter((point) => fits(point.x, x) && fits(point.y, y))
        .map((point) => (point.interval?.every((end) => fits(end, y)) ? point : { ...point, interval: undefined })),
    }))
    .filter(({ points }) => points.length > 0);
}

function heights(series: ChartSeries[]): number[] {
  return series.flatMap(({ points }) => points.flatMap((point) => [point.y, ...(point.interval ?? [])]));
}

/**
 * The span of an upright axis. It starts at zero, or covers a factor of three, so that noise does not look like a
 * trend; and it cuts off an interval that would flatten the points.
 */
function heightDomain(series: ChartSeries[], { scale }: Axis): [number, number] {
  const all = heights(series);
  const tallest = Math.max(...series.flatMap(({ points }) => points.map(({ y }) => y)));
  const [low, high] = [Math.min(...all), Math.max(...all)];
  if (scale !== "log") return [Math.min(0, low), Math.max(0, Math.min(high, 2 * tallest)) || 1];
  const pad = Math.max(1.1, Math.sqrt((3 * low) / high));
  return [low / pad, high * pad];
}

function tooltip(chart: Chart, name: string): (point: ChartPoint) => string {
  return ({ x, y }) =>
    `${name}\n${typeof x === "string" ? x : formatValue(x, chart.x.unit)}: ${formatValue(y, chart.y.unit)}`;
}

function uprightPlot(chart: Chart, series: ChartSeries[], colours: Colours, width: number): Plot.PlotOptions {
  const xs = series.flatMap(({ points }) => points.flatMap(({ x, until }) => (until === undefined ? [x] : [x, until])));
  const named = xs.some((x) => typeof x === "string");
  const x = (point: ChartPoint): number | string => (named ? String(point.x) : point.x);
  const marks = series.flatMap((one): Plot.Markish[] => {
    const { name, points, style } = one;
    const colour = colours.get(name);
    if (style === "bars") return [Plot.rectY(points, { x1: "x", x2: "until", y: "y", fill: colour, inset: 0.5 })];
    const dashes = style === "dashed" ? "6 4" : undefined;
    const ranged = points.filter(({ interval }) => interval);
    const dots = hasDots(one) ? points : [];
    return [
      Plot.ruleX(ranged, {
        x,
        y1: (p) => p.interval[0],
        y2: (p) => p.interval[1],
        stroke: colour,
        opacity: 0.6,
        clip: true,
      }),
      Plot.line(points, { x, y: "y", stroke: colour, strokeWidth: 1.75, strokeDasharray: dashes }),
      Plot.dot(dots, { x, y: "y", fill: colour, symbol: symbolOf(name, colours), title: tooltip(chart, name) }),
    ];
  });
  const domain = heightDomain(series, chart.y);
  return {
    marks,
    marginLeft: 64,
    x: named
      ? { type: "point", domain: [...new Set(xs.map(String))], label: axisTitle(chart.x), labelAnchor: "center" }
      : { ...numberScale(chart.x, xs as number[], Math.floor(width / 75)), inset: 8, labelAnchor: "center" },
    y: { ...numberScale(chart.y, domain, 6), domain, grid: true, insetTop: 6 },
  };
}

/** Bars of categories lie on their side, where long names fit on a phone. */
function sidewaysPlot(chart: Chart, series: ChartSeries[], colours: Colours, width: number): Plot.PlotOptions {
  const values = heights(series);
  const base = chart.y.scale === "log" ? Math.min(...values) / 2 : 0;
  const category = (point: ChartPoint): string => String(point.x);
  const categories = [...new Set(series.flatMap(({ points }) => points.map(category)))];
  const longest = Math.max(...categories.map(({ length }) => length));
  const marginLeft = Math.min(width * 0.45, 14 + longest * CHARACTER_WIDTH);
  const bars = series.flatMap(({ name, points }, index) => {
    const place = { fy: category, y: () => index };
    const ranged = points.filter(({ interval }) => interval);
    return [
      Plot.barX(points, { ...place, x1: base, x2: "y", fill: colours.get(name), title: tooltip(chart, name) }),
      Plot.ruleY(ranged, { ...place, x1: (p) => p.interval[0], x2: (p) => p.interval[1] }),
    ];
  });
  return {
    marks: [...bars, Plot.axisFy({ anchor: "left", label: null, lineWidth: (marginLeft - 12) / 12 })],
    marginLeft,
    height: 50 + categories.length * Math.max(34, series.length * 14 + 10),
    x: { ...numberScale(chart.y, [base, ...values], 4), grid: true, labelAnchor: "center" },
    y: { axis: null, type: "band" },
    fy: { domain: categories, padding: 0.2 },
  };
}

/** Draws a chart in the colours of theme.css. Give the width that it will have, so that its text is not scaled. */
export function drawChart(chart: Chart, width = 640): SVGSVGElement {
  const series = drawable(chart);
  const colours: Colours = new Map();
  for (const { name, colour = colours.size } of series) {
    if (!colours.has(name)) colours.set(name, `var(--series-${colour % COLOURS})`);
  }
  const key = legend(series, colours, width);
  const sideways = series.some(({ style, points }) => style === "bars" && points[0].until === undefined);
  let options: Plot.PlotOptions = { marks: [Plot.text(["Nothing to draw"], { frameAnchor: "middle" })] };
  if (sideways) options = sidewaysPlot(chart, series, colours, width);
  else if (series.length > 0) options = uprightPlot(chart, series, colours, width);
  const top = key.height + (sideways ? 6 : 26);
  const svg = Plot.plot({
    ...options,
    width,
    height: (options.height ?? HEIGHT) + top,
    marginTop: top,
    marginRight: 24,
    marginBottom: 44,
    className: "plot",
  }) as SVGSVGElement;
  // The library's own style element would break under a strict content policy; theme.css stands in for it.
  svg.querySelector("style")?.remove();
  svg.querySelector('[aria-label="y-axis label"] text')?.setAttribute("dy", String(key.height));
  svg.setAttribute("font-size", "12");
  svg.setAttribute("role", "img");
  svg.setAttribute("aria-label", chart.title);
  svg.append(key.group);
  return svg;
}

/** A drawn plot as a file of its own, with its title, in the colours that it has on the page. */
function exportSvg(svg: SVGSVGElement): string {
  const theme = getComputedStyle(svg);
  const title = svg.getAttribute("aria-label") ?? "";
  const { width, height } = svg.viewBox.baseVal;
  const box = { width: Math.max(width, title.length * 7.5) + 24, height: height + 48 };
  const file = svgElement("svg", { ...box, viewBox: `0 0 ${box.width} ${box.height}`, color: theme.color });
  const plot = svg.cloneNode(true) as SVGSVGElement;
  plot.setAttribute("x", "12");
  plot.setAttribute("y", "36");
  const font = { "font-family": "system-ui, sans-serif", "font-size": 13, "font-weight": 600 };
  file.append(
    svgElement("rect", { ...box, fill: "var(--surface)" }),
    svgElement("text", { x: 12, y: 22, fill: "currentColor", ...font }, title),
    plot,
  );
  for (const element of file.querySelectorAll("*")) {
    for (const paint of ["fill", "stroke"]) {
      const variable = element.getAttribute(paint)?.match(/^var\((.+)\)$/)?.[1];
      if (variable) element.setAttribute(paint, theme.getPropertyValue(variable).trim());
    }
  }
  return new XMLSerializer().serializeToString(file);
}

/** Offers a drawn plot for download. */
export function downloadSvg(svg: SVGSVGElement): void {
  const name = (svg.getAttribute("aria-label") ?? "").replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 100);
  download(`${name || "plot"}.svg`, new Blob([exportSvg(svg)], { type: "image/svg+xml" }));
}

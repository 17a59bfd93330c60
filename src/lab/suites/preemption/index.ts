import { type MeasureOptions, pointOf } from "../../measure/index.ts";
import type { Figure } from "../../results/format.ts";
import { assetUrl } from "../../run/assets.ts";
import { compare } from "../../statistics/index.ts";
import type { Suite } from "../suite.ts";
import { budgetFigure, levelsTable, measureLevels } from "./paper.ts";
import { GENERATORS, JOB, kernelWorks, MEAN, measureWays, ORDINARY, PLAIN } from "./slowdown.ts";

const PARTS = 3;

const LABELS: Record<string, string> = {
  [JOB]: "Stretto, as a job",
  [ORDINARY]: "Stretto, called from ordinary code",
  [GENERATORS]: "The paper's generators",
};

async function slowdownFigure(kernels: URL, options: MeasureOptions): Promise<Figure> {
  const works = kernelWorks();
  const { blocks } = await measureWays(kernels, works, [PLAIN, ...Object.keys(LABELS)], options);
  return {
    title: "Slowdown of preemptible code",
    caption: "The time of fixed work under a running scheduler, over the plain code's. The mean is geometric.",
    mark: "bars",
    x: { label: "Work" },
    y: { label: "Times as long as plain code" },
    better: "lower",
    series: Object.entries(LABELS).map(([way, name]) => ({
      name,
      points: [...works.map((work) => work.name), MEAN].map((x) =>
        pointOf(x, compare(blocks(x, PLAIN), blocks(x, way))),
      ),
    })),
  };
}

/** What preemption costs, beside the shape of "RT.js: Practical Real-Time Scheduling for Web Applications". */
export const preemption: Suite = {
  name: "preemption",
  about: "Slowdown of preemptible code, beside the RT.js paper's generators",
  async measure({ entry: { seed, timeBox }, quick, signal, progress }) {
    const kernels = assetUrl("preemption.kernels.js");
    const part = (index: number, warmUp: number): MeasureOptions => ({
      seed,
      signal,
      timeBox: timeBox / PARTS || (quick ? 1000 : 6000),
      warmUp,
      block: 10,
      onProgress: (fraction) => progress((index + fraction) / PARTS),
    });
    const slowdown = await slowdownFigure(kernels, part(0, 200));
    const levels = levelsTable(await measureLevels(kernels, part(1, 50)));
    return { figures: [slowdown, await budgetFigure(kernels, part(2, 50))], tables: [levels] };
  },
};

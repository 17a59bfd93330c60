export { geometricMean, mean, median, sum, variance } from "../libraries/simple-statistics.ts";
export { Distribution, EXACT_SAMPLES } from "./distribution.ts";
export { BLOCKS_NEEDED, type Comparison, compare, type Estimate, estimate, MARGIN } from "./intervals.ts";
export { type Percentiles, percentiles, SAMPLES_NEEDED } from "./percentiles.ts";
export { Random } from "./random.ts";
export { studentLimit, timeRatio } from "./unpaired.ts";

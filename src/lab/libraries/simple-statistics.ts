export { bisect, mean, median, sampleVariance, sum } from "simple-statistics";

export { bisect, geometricMean, mean, median, sampleVariance, sum, variance } from "simple-statistics";

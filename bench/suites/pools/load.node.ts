// The process that sends requests to the book's server, on this machine only.
import autocannon from "autocannon";
import { answerParent } from "../../../src/lab/launcher/parent.ts";

/** One burst of requests. */
export interface Burst {
  port: number;
  path: string;
  amount: number;
  expectBody: string;
}

/** What came of a burst. */
export interface BurstResult {
  answered: number;
  faults: number;
}

answerParent(async ({ port, path, amount, expectBody }: Burst): Promise<BurstResult> => {
  const url = `http://127.0.0.1:${port}${path}`;
  // It notices that it is done only when it takes a sample, by default once a second.
  const options = { url, amount, expectBody, timeout: 5, bailout: 1, sampleInt: 50 };
  const result = await autocannon(options);
  return { answered: result["2xx"], faults: result.errors + result.mismatches };
});

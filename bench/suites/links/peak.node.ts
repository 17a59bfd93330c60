// A process that fetches rows once, by one way, and answers with the most memory that it has held, in bytes.
import { answerParent } from "../../../src/lab/launcher/parent.ts";
import { expectResult } from "../cases.ts";
import { type Way, withRows } from "./rows.ts";

answerParent(({ way, count, seed }: { way: Way; count: number; seed: number }) =>
  withRows(count, seed, async (fetchRows) => {
    expectResult((await fetchRows(way)).length, count);
    return process.resourceUsage().maxRSS * 1024;
  }),
);

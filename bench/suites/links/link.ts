import { connect, type Link } from "../../../src/index.ts";
import { startThread, type Thread } from "../../../src/lab/measure/index.ts";
import type { LinkApi } from "./link.worker.ts";
import { viewApi } from "./views.ts";

/** A link to link.worker.ts. */
export type WorkerLink = Link<LinkApi>;

/** Runs `work` on a link, at default options, to a new worker. */
export async function withLinkWorker<Result>(
  work: (link: WorkerLink, thread: Thread) => Promise<Result>,
): Promise<Result> {
  const thread = startThread(new URL("./link.worker.js", import.meta.url), "link");
  const link = connect<LinkApi>(thread.worker, { expose: viewApi });
  try {
    await link.ready;
    return await work(link, thread);
  } finally {
    await link.close();
  }
}

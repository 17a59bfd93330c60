import type { StrettoError } from "../core/errors.ts";
import type { IncomingJob } from "./incoming-job.ts";
import type { Link } from "./types.ts";

/** The little that the parts of a link have to know of one another. */
export class Status {
  /** The link as the app has it. It is set before any of the app's values cross. */
  link!: Link;
  /** Why the link has ended, or is ending. */
  endError: StrettoError | undefined = undefined;
  /** The job of the peer's latest blocking call, until it is answered. */
  blockingJob: IncomingJob | undefined = undefined;
  /** The job whose answer is being written. The first stream in that answer runs in this job, and so has its signal. */
  answering: IncomingJob | undefined = undefined;
  /** Work that should end before this end answers the peer's `CLOSE`, which may end this thread. None of it rejects. */
  readonly unfinished: Set<Promise<unknown>> = new Set();

  finishFirst(work: Promise<unknown>): void {
    this.unfinished.add(work);
    work.then(() => this.unfinished.delete(work));
  }
}

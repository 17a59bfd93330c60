import { FOR_SERVERS } from "../core/build.ts";
import { ActiveJob, runningJob } from "../core/job.ts";
import { expiryError } from "../core/job-options.ts";
import { now } from "../core/platform.ts";
import type { Target } from "../protocol.ts";
import type { Cancellations } from "./cancellations.ts";
import { targetName } from "./errors.ts";
import type { HoldingJob } from "./remote-state.ts";
import type { Link, UnknownApi } from "./types.ts";

/** The job of a call from the peer. */
export class IncomingJob extends ActiveJob {
  /** The call's id, or 0 if it wants no answer or has had it. */
  declare id: number;
  declare readonly kind: number;
  declare readonly target: Target;
  declare firm: boolean;
  /**
   * The streams, signals and remote objects in the call's arguments. This keeps a signal from being collected while the
   * call runs: the handler may hold only a signal from `AbortSignal.any`, which does not keep its sources alive.
   */
  declare arrivals: unknown[];
  declare onAnswer?: HoldingJob["onAnswer"];
  declare heldObjects?: unknown[] | undefined;
  declare readonly link: Link;
  declare readonly cancellations: Cancellations;

  constructor(link: Link, cancellations: Cancellations, kind: number, id: number, target: Target) {
    super();
    this.link = link;
    this.cancellations = cancellations;
    this.kind = kind;
    this.id = id;
    this.target = target;
    this.firm = false;
    // The call of a stub sets these two. If they were added only then, the engine would have to allocate extra storage
    // for the job's properties in each such call.
    if (FOR_SERVERS) this.onAnswer = this.heldObjects = undefined;
  }

  protected override refresh(): void {
    if (this.expiresAt < Infinity && now() > this.expiresAt) this.abort(expiryError(this, targetName(this.target)));
    else if (this.cancellations.hasByNow(this.id)) this.abort();
  }
}

/**
 * The link whose call is being handled, or undefined if none is. As with `currentJob`, call it before the handler's
 * first `await`, and keep the result.
 */
export function currentLink<Api = UnknownApi>(): Link<Api> | undefined {
  return (runningJob() as IncomingJob | undefined)?.link as Link<Api> | undefined;
}

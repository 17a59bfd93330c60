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
  /** The streams, signals and remote objects that came with it. A signal is kept, as one that `AbortSignal.any` made of it does not keep it. */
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
    // A field that is added later would cost the call of a stub a store of its own for it.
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

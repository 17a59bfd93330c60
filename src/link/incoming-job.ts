import { ActiveJob } from "../core/job.ts";
import { expiryError } from "../core/job-options.ts";
import { now } from "../core/platform.ts";
import type { Target } from "../protocol.ts";
import type { Cancellations } from "./cancellations.ts";
import { targetName } from "./errors.ts";

/** The job of a call from the peer. */
export class IncomingJob extends ActiveJob {
  /** The call's id, or 0 if it wants no answer or has had it. */
  declare id: number;
  declare readonly kind: number;
  declare readonly target: Target;
  declare firm: boolean;
  /** The streams and signals that came with it. A signal is kept, as one that `AbortSignal.any` made of it does not keep it. */
  declare arrivals: unknown;
  declare readonly cancellations: Cancellations;

  constructor(cancellations: Cancellations, kind: number, id: number, target: Target) {
    super();
    this.cancellations = cancellations;
    this.kind = kind;
    this.id = id;
    this.target = target;
    this.firm = false;
  }

  protected override refresh(): void {
    if (this.expiresAt < Infinity && now() > this.expiresAt) this.abort(expiryError(this, targetName(this.target)));
    else if (this.cancellations.hasByNow(this.id)) this.abort();
  }
}

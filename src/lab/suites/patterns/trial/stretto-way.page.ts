// By the package's name, so that Stretto is loaded as it is in a project that has installed it.
import { connect } from "stretto";
import type { Api } from "./api.ts";
import type { Open } from "./protocol.ts";

/** A link at its default options, but for the way's transport. */
export const open: Open = (worker, { transport }) => {
  const link = connect<Api>(worker, transport && { transport });
  return { calls: link.call, transport: () => link.transport };
};

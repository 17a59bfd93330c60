import { wrap } from "stretto/comlink";
import type { Api } from "./api.ts";
import type { Open } from "./protocol.ts";

/** Comlink's API on a link. */
export const open: Open = (worker) => ({ calls: wrap<Api>(worker as Worker) });

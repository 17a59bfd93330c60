import type { MethodName } from "../../plan/types.ts";
import { atomicsMethod } from "./atomics.ts";
import { jsonMethod, postMessageMethod, sharedSignalMethod, transferMethod } from "./messages.ts";
import type { Method } from "./method.ts";
import { strettoMessageMethod, strettoMethod } from "./rpc.ts";

/** The method behind each name that a plan may use. */
export const PLAN_METHODS: Readonly<Record<MethodName, Method>> = {
  postMessage: postMessageMethod,
  transfer: transferMethod,
  json: jsonMethod,
  atomics: atomicsMethod,
  sharedSignal: sharedSignalMethod,
  workerToWorker: postMessageMethod,
  stretto: strettoMethod,
  strettoMessage: strettoMessageMethod,
};

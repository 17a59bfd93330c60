// Keeps what the workers of `node:worker_threads` print from being lost. Deno's, and web workers, lose nothing.
import type { Worker } from "node:worker_threads";
import { postOutputAtOnce } from "../core/own-output.ts";
import { isDeno, threads } from "../core/platform.ts";
import { watchOutput } from "../core/worker-output.ts";
import { Replier } from "../transport/blocker.ts";
import { Channel } from "../transport/channel.ts";
import type { AnyEndpoint } from "../transport/endpoint.ts";
import type { BlockingCalls } from "./blocking.ts";

/** Call once for each end of a link, when its parts are made. */
export function saveOutput(endpoint: AnyEndpoint, channel: Channel, blockingCalls: BlockingCalls): void {
  if (!threads || isDeno) return;
  const forward = watchOutput(endpoint as unknown as Worker);
  if (threads.isMainThread) return;
  postOutputAtOnce(postBeforeNextFrame);
  if (!forward) return;

  // A worker's worker prints through this thread. Once this thread has an answer, it may answer its own parent, which
  // may then end the process. So what was printed before the answer must be on its way up by then.
  const { takeFrame } = channel;
  channel.takeFrame = (frame) => {
    const expectsFrame = takeFrame(frame);
    forward();
    return expectsFrame;
  };
  const { call } = blockingCalls;
  blockingCalls.call = (...args) => {
    try {
      return call.apply(blockingCalls, args);
    } finally {
      forward();
    }
  };
}

/** For each stream that keeps writes back, the function that posts them. */
const kept: Set<() => void> = /* @__PURE__ */ new Set();

/**
 * Any frame may be the last that the peer waits for, so kept writes must go before it. The ways of sending are wrapped
 * only until that frame, so that other calls pay nothing.
 */
function postBeforeNextFrame(postKept: () => void): void {
  const isWrapped = kept.size > 0;
  kept.add(postKept);
  if (isWrapped) return;
  const restores = [Channel.prototype, Replier.prototype].map((sender) => {
    const { send } = sender;
    sender.send = function (...args) {
      const posts = [...kept];
      kept.clear();
      for (const restore of restores) restore();
      for (const post of posts) post();
      return send.apply(this, args);
    };
    return (): void => {
      sender.send = send;
    };
  });
}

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

  // This thread is a worker with a worker of its own, whose output reaches the main thread through this one. When that
  // inner worker answers, this thread may answer its parent, which may then end the process. So the inner worker's
  // output is forwarded after each frame and each blocking call.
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

/** For each of stdout and stderr that has buffered writes, the function that posts them to the parent. */
const kept: Set<() => void> = /* @__PURE__ */ new Set();

/**
 * Has buffered output posted before this thread's next frame, since the peer may end the process as soon as it has that
 * frame. The `send` methods are wrapped only until then, so that later frames cost nothing extra.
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

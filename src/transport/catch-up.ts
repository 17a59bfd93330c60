import { after } from "../core/timers.ts";
import type { Channel } from "./channel.ts";

/**
 * Without shared memory, this end cannot see how many frames the peer has sent. So it waits for a timer tick in which
 * no new frame arrives, but for no more than this many ticks.
 */
const MAX_TICKS_TO_LISTEN = 20;

/**
 * Resolves once every frame that the peer has sent so far has been delivered, or the link has ended. Await it before
 * reporting a time-out: if this thread was busy, the timer may run first though the answer arrived in time.
 */
export async function catchUp(channel: Channel): Promise<void> {
  const { inbox } = channel;
  let ticksToListen = channel.transport === "shared" ? 0 : MAX_TICKS_TO_LISTEN;
  channel.peek();
  let last = (inbox.taken + inbox.backlog()) | 0;
  while (ticksToListen > 0 || (((last - inbox.taken) | 0) > 0 && inbox.backlog() > 0)) {
    await new Promise<void>((resolve) => after(0, resolve));
    const latest = (inbox.taken + inbox.backlog()) | 0;
    if (ticksToListen-- > 0 && latest !== last) last = latest;
    else ticksToListen = 0;
  }
}

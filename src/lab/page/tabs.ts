// The tabs of one browser share an archive and the device's cores, so they take turns, and tell each other when done.

/** The error of a tab whose turn it is not. */
export const ELSEWHERE = "The lab is measuring in another tab of this browser.";

const NAME = "stretto-lab";
const channel = new BroadcastChannel(NAME);

/** Does `work` unless another tab is at work, and tells the other tabs when it has ended. */
export async function inOneTab(work: () => Promise<void>): Promise<void> {
  let answered = false;
  const guarded = async (lock: Lock | null): Promise<void> => {
    answered = true;
    if (!lock) throw new Error(ELSEWHERE);
    await work().finally(() => channel.postMessage("done"));
  };
  // Locks are missing on a page that is not secure, and refused where storage is forbidden.
  await navigator.locks?.request(NAME, { ifAvailable: true }, guarded).catch((error) => {
    if (answered) throw error;
  });
  if (!answered) await work();
}

/** Calls back when another tab may have changed the archive: when that one is done, and when this one comes into view. */
export function onOtherTab(callback: (isDone: boolean) => void): void {
  channel.addEventListener("message", () => callback(true));
  document.addEventListener("visibilitychange", () => document.hidden || callback(false));
}

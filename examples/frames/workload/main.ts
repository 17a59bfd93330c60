// The macro benchmark of "RT.js: Practical Real-Time Scheduling for Web Applications", section IV-D.
// It is a bundle of its own as well, which the lab's suite `frames` loads and measures.
import { createScheduler } from "stretto/scheduler";
import { encrypt } from "./cipher.ts";
import { type Task, work } from "./tasks.ts";

export { generateTasks, UTILISATION } from "./tasks.ts";

/** What to run, and where to show it. */
export interface Setup {
  /** The scheduler's policy. With none, each job is a plain call. */
  policy?: "edf" | "fp";
  aes: boolean;
  tasks: readonly Task[];
  /** The synthetic typist's speed. 0 is no typist. */
  keysPerSecond: number;
  /** For how many ms jobs are released. */
  duration: number;
  /** A job that has not begun this many ms after its deadline is skipped, and counts as missed. By default none is. */
  skipAfter?: number;
  box: HTMLElement;
  echo: HTMLElement;
  signal: AbortSignal;
}

/** What a run has seen so far. Times are in ms. */
export interface Log {
  /** When each frame began, from the start of the run. */
  frames: number[];
  /** For each key, the time from when it was due until the first frame that shows it. */
  latencies: number[];
  /** The time that the periodic tasks have worked. */
  taskTime: number;
  /** The AES and periodic jobs that have ended, and how many of them were late. */
  jobs: number;
  missed: number;
  /** The texts that AES has encrypted and checked, and the first block of the newest. */
  encrypted: number;
  block: string;
}

/** A run of the benchmark. */
export interface Run {
  log: Log;
  /** Stops the typist, and replaces the whole text, as of a time on the clock of `performance.now()`. */
  setText(text: string, at: number): void;
  /** How many AES and periodic jobs are past their deadline and have not ended. They are not in the log yet. */
  countOverdue(): number;
  /** Resolves once every job has ended and every key is on screen, or at an abort. Rejects if a job fails. */
  ended: Promise<void>;
}

/** The paper's deadlines. The AES task is released by a key, but at most once in its deadline. */
const DEADLINE = { box: 10, input: 32, aes: 500 };
/** The typist keeps this many of its last characters, and AES takes as many from the end of any text. */
const LAST_CHARACTERS = 64;
const SCRIPT = "the quick brown fox jumps over the lazy dog while a grey box glides from side to side ";

/** Starts the box, the typist and the load. */
export function start(setup: Setup): Run {
  const { policy, aes, tasks, keysPerSecond, duration, skipAfter = Infinity, box, echo, signal } = setup;
  const scheduler = policy && createScheduler({ policy });
  const log: Log = { frames: [], latencies: [], taskTime: 0, jobs: 0, missed: 0, encrypted: 0, block: "" };
  const origin = performance.now();
  const unseenKeys: number[] = [];
  const unfinishedJobs = new Set<{ due: number }>();
  const aesJobs = { begun: 0, newestDone: 0 };
  let text = "";
  let typistStopped = false;
  let nextAes = 0;
  let aesTimer: ReturnType<typeof setTimeout> | undefined;
  /** The timers and jobs that the run still waits for. */
  let open = 0;
  let running = true;
  let fail: (error: unknown) => void;

  /** The one place where the modes differ. Under "fp", the shorter the deadline, the higher the priority. */
  async function release(job: () => void, at: number, deadline: number): Promise<void> {
    open++;
    try {
      if (scheduler) await scheduler.run(job, [], { deadlineAt: at + deadline, priority: -deadline });
      else job();
    } catch (error) {
      fail(error);
    }
    open--;
  }

  function releaseLoad(job: () => void, at: number, deadline: number): void {
    const entry = { due: at + deadline };
    unfinishedJobs.add(entry);
    const counted = (): void => {
      "use preempt";
      if (performance.now() <= entry.due + skipAfter) job();
      unfinishedJobs.delete(entry);
      log.jobs++;
      if (performance.now() > entry.due) log.missed++;
    };
    release(counted, at, deadline);
  }

  /** Calls back with each planned time, however late the timer is, so that a stall hides nothing. */
  function repeat(gap: () => number, callback: (at: number) => void): void {
    let at = origin;
    // Less a margin, since periods that add up to the duration may fall short by a rounding.
    const isLeft = (): boolean => running && at < origin + duration - 0.001;
    const fire = (): void => {
      for (const now = performance.now(); at <= now && isLeft(); at += gap()) callback(at);
      if (isLeft()) setTimeout(fire, Math.ceil(at - performance.now()));
      else open--;
    };
    open++;
    setTimeout(fire);
  }

  function moveBox(): void {
    box.style.left = `${45 - 45 * Math.cos(performance.now() / 600)}%`;
  }

  function encryptText(): void {
    "use preempt";
    const number = ++aesJobs.begun;
    const block = encrypt(text.slice(-LAST_CHARACTERS), policy !== undefined);
    log.encrypted++;
    // Jobs of equal priority take turns, so on a slow device an older text can be done after a newer one.
    if (number < aesJobs.newestDone) return;
    aesJobs.newestDone = number;
    log.block = block;
  }

  function releaseAes(at: number): void {
    nextAes = at + DEADLINE.aes;
    releaseLoad(encryptText, at, DEADLINE.aes);
  }

  function releaseInput(newText: string, at: number): void {
    const input = (): void => {
      text = newText;
      echo.textContent = text;
      unseenKeys.push(at);
      if (!aes) return;
      if (typistStopped) {
        // Any key may be the user's last, so one that comes too soon for AES waits its turn.
        clearTimeout(aesTimer);
        aesTimer = setTimeout(() => releaseAes(performance.now()), nextAes - performance.now());
      } else if (at >= nextAes) releaseAes(at);
    };
    release(input, at, DEADLINE.input);
  }

  function setText(newText: string, at: number): void {
    typistStopped = true;
    releaseInput(newText, at);
  }

  function countOverdue(): number {
    const now = performance.now();
    return [...unfinishedJobs].filter(({ due }) => now > due).length;
  }

  for (const { period, units } of tasks) {
    const job = (): void => {
      "use preempt";
      work(units, log);
    };
    repeat(
      () => period,
      (at) => releaseLoad(job, at, period),
    );
  }

  if (keysPerSecond > 0) {
    let keys = 0;
    let typed = "";
    const typeKey = (at: number): void => {
      if (typistStopped) return;
      typed = (typed + SCRIPT[keys++ % SCRIPT.length]).slice(-LAST_CHARACTERS);
      releaseInput(typed, at);
    };
    // Uneven gaps, so that keys do not fall in step with frames.
    repeat(() => ((0.5 + Math.random()) * 1000) / keysPerSecond, typeKey);
  }

  const ended = new Promise<void>((resolve, reject) => {
    fail = reject;
    signal.addEventListener("abort", () => resolve(), { once: true });
    requestAnimationFrame(function frame() {
      const now = performance.now();
      log.frames.push(now - origin);
      for (const at of unseenKeys.splice(0)) log.latencies.push(now - at);
      if (!running || (open === 0 && now >= origin + duration)) return resolve();
      release(moveBox, now, DEADLINE.box);
      requestAnimationFrame(frame);
    });
  }).finally(() => {
    running = false;
    clearTimeout(aesTimer);
    return scheduler?.close();
  });

  return { log, setText, countOverdue, ended };
}

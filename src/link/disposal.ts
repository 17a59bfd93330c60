// When a remote object is disposed: after it has been delivered, once nothing holds it any more.

import type { Job } from "../core/job.ts";
import { ASYNC_DISPOSE, DISPOSE } from "../core/platform.ts";
import { perThread } from "../core/thread.ts";
import { after } from "../core/timers.ts";
import { markedFieldsOf } from "./remote-members.ts";
import { type Callable, type HoldingJob, isRemote, type LetGo, originOf } from "./remote-state.ts";

/** What holds an object that can be disposed. */
interface Holders {
  readonly object: object;
  /** The links that have lent it or an object with a path to it, and the waiting calls of pools that carry it. */
  lenders: number;
  /** The calls and streams that use it. */
  readonly users: Job[];
  isDelivered: boolean;
  /** The API of the latest link that has lent it. What a path from there leads to is not disposed. */
  exposed: object | undefined;
}

const allHolders = /* @__PURE__ */ perThread("holders.1", () => new WeakMap<object, Holders>());

/** How long disposal waits for the `finally` of a stream (ms). Its generator may be stuck in an `await`. */
const STREAM_PATIENCE = 250;

/** Stands for the job of a stream, which holds its objects even after an abort, until it has ended. */
const STREAM = { aborted: false } as Job;

/** A call, with what it holds. */
type Call = HoldingJob & { heldObjects?: Holders[] };

/** The call that is being answered. A stream in its answer goes on holding its objects. */
let answering: Call | undefined;

function disposerOf(object: object): Callable | undefined {
  // Disposing a stub that is only passed on would take it from the code that received it.
  if (originOf(object)) return undefined;
  const methods = object as Record<PropertyKey, Callable | undefined>;
  // Safari lacks the symbols, and so `[Symbol.dispose]() {}` declares a method with the name "undefined".
  return methods[DISPOSE] ?? methods[ASYNC_DISPOSE] ?? (Symbol.dispose ? undefined : methods.undefined);
}

function holdersOf(object: object): Holders {
  const holders = allHolders().get(object) ?? { object, lenders: 0, users: [], isDelivered: false, exposed: undefined };
  allHolders().set(object, holders);
  return holders;
}

/** Disposes an object unless something holds it. Never rejects. */
async function disposeIfFree(holders: Holders): Promise<void> {
  const { object } = holders;
  if (holders.lenders > 0 || !holders.isDelivered) return;
  // The link may be in the middle of a frame. It can also send the object again before this goes on.
  await undefined;
  if (holders.lenders > 0 || !holders.isDelivered) return;
  // A call that has been aborted, by its caller or with its link, may never end, and so is not waited for.
  const user = holders.users.find(({ aborted }) => !aborted);
  if (user) {
    user.signal?.addEventListener("abort", () => disposeIfFree(holders));
    return;
  }
  if (holders.exposed && markedFieldsOf(holders.exposed).has(object)) return;
  holders.isDelivered = false;
  try {
    await disposerOf(object)?.call(object);
  } catch (error) {
    console.error("Stretto: disposing a remote object failed.", error);
  }
}

/** Ends a call's or a stream's use of objects. Resolves once those that this has freed are disposed. */
function endUse(held: Holders[], user: Job): Promise<unknown> | undefined {
  let disposals: Promise<unknown> | undefined;
  for (const holders of held) {
    const { users } = holders;
    // Their order does not matter, so the last takes the place of the one that leaves.
    const last = users.pop() as Job;
    if (last !== user) users[users.indexOf(user)] = last;
    if (holders.lenders === 0) disposals = Promise.all([disposals, disposeIfFree(holders)]);
  }
  return disposals;
}

function beginAnswer(this: Call): () => void {
  answering = this;
  return endAnswer;
}

function endAnswer(): void {
  const job = answering as Call;
  answering = undefined;
  endUse(job.heldObjects as Holders[], job);
}

/** Keeps those of the values that are lent from being disposed until a call has been answered. Every stub's call comes here. */
export function holdForCall(job: Call, values: unknown[]): void {
  for (let i = 0; i < values.length; i++) {
    const holders = allHolders().get(values[i] as object);
    if (!holders?.lenders) continue;
    holders.users.push(job);
    job.heldObjects = job.heldObjects ? [...job.heldObjects, holders] : [holders];
    job.onAnswer = beginAnswer;
  }
}

function holdForStream(held: Holders[]): LetGo {
  for (const { users } of held) users.push(STREAM);
  return async (ending) => {
    await new Promise<unknown>((resolve) => {
      const cancel = after(STREAM_PATIENCE, () => resolve(undefined), false);
      Promise.resolve(ending).then(cancel).then(resolve);
    });
    await endUse(held, STREAM);
  };
}

/** Takes note of a value that a link lends, or that a pool is going to. `exposed` is that link's API. */
export function retain(value: object, exposed: object | undefined): LetGo | undefined {
  if (!isRemote(value))
    return answering?.heldObjects && typeof value !== "function" ? holdForStream(answering.heldObjects) : undefined;
  const held = [...markedFieldsOf(value)].filter(disposerOf).map(holdersOf);
  if (held.length === 0) return undefined;
  for (const holders of held) holders.lenders++;
  return async (ending) => {
    if (ending !== false && held[0].object === value) Object.assign(held[0], { isDelivered: true, exposed });
    for (const holders of held) holders.lenders--;
    // A field goes before the object that has it.
    await Promise.all(held.reverse().map(disposeIfFree));
  };
}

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
  /**
   * How many hold it: each link that has lent it, or has lent an object whose marked fields lead to it, and each
   * unsettled call of a pool that has it in its arguments.
   */
  lenders: number;
  /** The calls and streams that use it. */
  readonly users: Job[];
  isDelivered: boolean;
  /**
   * The API of the latest link that has lent it. While marked fields lead from that API to the object, the peer can
   * still call it, so it is not disposed.
   */
  exposed: object | undefined;
}

const allHolders = /* @__PURE__ */ perThread("holders.1", () => new WeakMap<object, Holders>());

/** How long disposal waits for the `finally` of a stream (ms). Its generator may be stuck in an `await`. */
const STREAM_PATIENCE = 250;

/** The entry in `users` for a stream. It never counts as aborted, so a stream holds its objects until it has ended. */
const STREAM = { aborted: false } as Job;

/** A call, with what it holds. */
type Call = HoldingJob & { heldObjects?: Holders[] };

/** The call whose answer is being written. If the answer has a stream, that stream also holds the call's objects. */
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
  // The link may be reading or writing a frame, where the app's disposer must not run, so wait for a microtask. The
  // object may be sent again meanwhile, so check again afterwards.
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

/**
 * Keeps the lent objects among `values` from being disposed until the call has been answered. It runs for every call of
 * a stub, so it must be cheap.
 */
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

/**
 * Starts a hold for a value that a link lends, or that a pool is going to send, and returns the function that ends it.
 * For a remote object, it holds the object and its marked fields. For a stream in an answer, it holds the objects that
 * the call has used. `exposed` is the link's API.
 */
export function retain(value: object, exposed: object | undefined): LetGo | undefined {
  if (!isRemote(value))
    return answering?.heldObjects && typeof value !== "function" ? holdForStream(answering.heldObjects) : undefined;
  const held = [...markedFieldsOf(value)].filter(disposerOf).map(holdersOf);
  if (held.length === 0) return undefined;
  for (const holders of held) holders.lenders++;
  return async (ending) => {
    if (ending !== false && held[0].object === value) Object.assign(held[0], { isDelivered: true, exposed });
    for (const holders of held) holders.lenders--;
    // Reversed, so that a field is disposed before the object that has it.
    await Promise.all(held.reverse().map(disposeIfFree));
  };
}

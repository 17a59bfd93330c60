// When a remote object is disposed: after it has been delivered, once nothing holds it any more.
import type { Job } from "../core/job.ts";
import { ASYNC_DISPOSE, after, DISPOSE } from "../core/platform.ts";
import { perThread } from "../core/thread.ts";
import { markedFieldsOf } from "./remote-members.ts";
import { type Callable, type HoldingJob, isRemote, type LetGo, originOf } from "./remote-state.ts";

/** What holds an object that can be disposed. */
interface Holders {
  /** The links that have lent it or an object with a path to it, and the waiting calls of pools that carry it. */
  lenders: number;
  /** The calls and streams that use it. A stream stands here with the job of the call that returned it. */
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

/** The objects that the call being answered holds. A stream in its answer goes on holding them. */
let answering: object[] | undefined;

function disposerOf(object: object): Callable | undefined {
  // Disposing a stub that is only passed on would take it from the code that received it.
  if (originOf(object)) return undefined;
  const methods = object as Record<PropertyKey, Callable | undefined>;
  // Safari lacks the symbols, and so `[Symbol.dispose]() {}` declares a method with the name "undefined".
  return methods[DISPOSE] ?? methods[ASYNC_DISPOSE] ?? (Symbol.dispose ? undefined : methods.undefined);
}

function holdersOf(object: object): Holders {
  const holders = allHolders().get(object) ?? { lenders: 0, users: [], isDelivered: false, exposed: undefined };
  allHolders().set(object, holders);
  return holders;
}

/** Disposes an object unless something holds it. Never rejects. */
async function disposeIfFree(object: object): Promise<void> {
  const holders = holdersOf(object);
  if (holders.lenders > 0 || !holders.isDelivered) return;
  // The link may be in the middle of a frame. It can also send the object again before this goes on.
  await undefined;
  if (holders.lenders > 0 || !holders.isDelivered) return;
  // A call that has been aborted, by its caller or with its link, may never end, and so is not waited for.
  const user = holders.users.find(({ aborted }) => !aborted);
  if (user) {
    user.signal?.addEventListener("abort", () => disposeIfFree(object));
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

/** Counts a user of some objects, and returns the function that ends its use. */
function use(objects: object[], user: Job): () => Promise<unknown> | undefined {
  for (const object of objects) holdersOf(object).users.push(user);
  return () => {
    let disposals: Promise<unknown> | undefined;
    for (const object of objects) {
      const { users, lenders } = holdersOf(object);
      users.splice(users.lastIndexOf(user), 1);
      if (lenders === 0) disposals = Promise.all([disposals, disposeIfFree(object)]);
    }
    return disposals;
  };
}

/** Keeps those of the values that are lent from being disposed until a call has been answered. */
export function holdForCall(job: HoldingJob, values: unknown[]): void {
  const objects = (values as object[]).filter((value) => allHolders().get(value)?.lenders);
  if (objects.length === 0) return;
  const endUse = use(objects, job);
  const earlier = job.onAnswer;
  job.onAnswer = () => {
    const afterEarlier = earlier?.();
    answering = afterEarlier ? [...(answering ?? []), ...objects] : objects;
    return () => {
      answering = undefined;
      afterEarlier?.();
      endUse();
    };
  };
}

function holdForStream(objects: object[]): LetGo {
  const endUse = use(objects, STREAM);
  return async (ending) => {
    await new Promise<unknown>((resolve) => {
      const cancel = after(STREAM_PATIENCE, () => resolve(undefined), false);
      Promise.resolve(ending).then(cancel).then(resolve);
    });
    await endUse();
  };
}

/** Takes note of a value that a link lends, or that a pool is going to. `exposed` is that link's API. */
export function retain(value: object, exposed: object | undefined): LetGo | undefined {
  if (!isRemote(value)) return answering && typeof value !== "function" ? holdForStream(answering) : undefined;
  const objects = [...markedFieldsOf(value)].filter(disposerOf);
  if (objects.length === 0) return undefined;
  for (const object of objects) holdersOf(object).lenders++;
  return async (ending) => {
    if (ending !== false && objects[0] === value) Object.assign(holdersOf(value), { isDelivered: true, exposed });
    for (const object of objects) holdersOf(object).lenders--;
    // A field goes before the object that has it.
    await Promise.all(objects.reverse().map(disposeIfFree));
  };
}

import { type Alarm, createScheduler, currentJob } from "stretto/scheduler";

type Exactly<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function exactly<Expected>(): <Actual>(
  value: Actual,
  ...ok: Exactly<Expected, Actual> extends true ? [] : [never]
) => void;

const scheduler = createScheduler({ policy: "fp", onOverrun: ({ name }) => exactly<string>()(name) });
const add = (a: number, b: number) => a + b;
function* count(limit: number) {
  for (let i = 0; i < limit; i++) yield;
  return "done" as const;
}

exactly<Promise<number>>()(scheduler.run(add, [1, 2], { deadline: 5, budget: 300 }));
exactly<Promise<string>>()(scheduler.run(async () => String(1)));
exactly<Promise<"done">>()(scheduler.run(count, [3], currentJob()));
const handler = scheduler.wrap(count);
exactly<[limit: number]>()([3] as Parameters<typeof handler>);
exactly<Promise<"done">>()(handler(3));
exactly<Alarm>()(scheduler.every(5, (plannedAt) => exactly<number>()(plannedAt)));
exactly<number>()(scheduler.critical(() => add(1, 2)));
scheduler.run(function* () {
  exactly<"done">()(yield* scheduler.resource({ ceiling: 1 }).use(() => count(3)));
});

// @ts-expect-error: no such policy
createScheduler({ policy: "rm" });
// @ts-expect-error: the arguments are missing
scheduler.run(add);
// @ts-expect-error: an argument has the wrong type
scheduler.run(add, [1, "2"]);
// @ts-expect-error: options come third
scheduler.run(() => 1, { deadline: 5 });
// @ts-expect-error: no such option
scheduler.run(add, [1, 2], { dedline: 5 });
// @ts-expect-error: a resource needs its ceiling
scheduler.resource({});

import {
  callStacks,
  callsTo,
  connect,
  createPool,
  currentLink,
  type Link,
  onRelease,
  type RemoteObject,
  type RemoteStream,
  release,
  remote,
  type Stub,
  serve,
  windowEndpoint,
} from "stretto";

type Exactly<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function exactly<Expected>(): <Actual>(
  value: Actual,
  ...ok: Exactly<Expected, Actual> extends true ? [] : [never]
) => void;

class Base {
  inherited = () => "base";
  count(): number {
    return 0;
  }
}

class Statement extends Base {
  #rows: number[] = [];
  sql = "";
  columns = remote({ names: () => ["id"] });
  all(): number[] {
    return this.#rows;
  }
  bind(...rows: number[]): this {
    this.#rows = rows;
    return this;
  }
  equals(other: Statement): boolean {
    return other.sql === this.sql;
  }
  *rows(): Generator<number, void> {}
  [Symbol.dispose](): void {}
}

interface Found {
  statement: RemoteObject<Statement>;
  count: number;
}

interface Listener {
  changed(id: number): boolean;
}

const api = {
  todos: remote({ add: (text: string) => text.length, apply: (n: number) => n, tags: remote(new Set<string>()) }),
  unmarked: { add: () => 1 },
  loose: undefined as never as ReturnType<typeof JSON.parse>,
  prepare: async (_sql: string) => remote(new Statement()),
  both: () => ({ list: [remote(new Statement())] }),
  run: (statement: Statement) => statement.all(),
  runMarked: (options: { statement: RemoteObject<Statement> }) => options.statement.all(),
  watch: (listener: Stub<Listener>) => onRelease(listener, () => exactly<Promise<boolean>>()(listener.changed(1))),
  giveBack: (listener: Stub<Listener>) => listener,
  found: (): Found => ({ statement: remote(new Statement()), count: 1 }),
  byName: () => new Map([["a", remote(new Statement())]]),
  each: (_visit: (statement: RemoteObject<Statement>) => Promise<void>) => {},
  maybe: undefined as RemoteObject<Statement> | undefined,
  callable: () => remote(Object.assign((n: number) => `${n}`, { twice: (n: number) => n * 2 })),
};
type Api = typeof api;

declare const worker: Worker;
const link = connect<Api>(worker, { development: callStacks });
const pool = createPool<Api>(() => worker);

exactly<Promise<number>>()(link.call.todos.add("milk"));
exactly<Promise<boolean>>()(link.with({ timeout: 1 }).todos.tags.has("a"));
exactly<number>()(link.sync.todos.add("milk"));
exactly<Promise<number>>()(link.call.todos[".apply"](1));
exactly<Promise<number>>()(pool.with({ key: 1 }).todos.add("milk"));
exactly<Promise<number[]>>()(pool.broadcast.todos.add("milk"));
link.notify.todos.add("milk");

using statement = await link.call.prepare("select 1");
export const annotated: Stub<Statement> = statement;
exactly<Promise<number[]>>()((await statement.bind(1)).all());
exactly<Promise<number>>()(statement.count());
exactly<Promise<string[]>>()(statement.columns.names());
exactly<Promise<boolean>>()(statement.equals(statement));
exactly<RemoteStream<number, void>>()(await statement.rows());
exactly<Promise<number[]>>()((await link.call.both()).list[0].all());
exactly<Promise<number[]>>()(link.call.run(statement));
exactly<Promise<number[]>>()(link.call.runMarked({ statement }));
exactly<Promise<number[]>>()(callsTo(statement).with({ timeout: 1 }).all());
exactly<number[]>()(callsTo(statement).sync.all());
exactly<Promise<number[]>>()((await link.call.found()).statement.all());
exactly<Promise<number[]> | undefined>()((await link.call.byName()).get("a")?.all());
exactly<Promise<number[]>>()(link.call.maybe.all());
await link.call.each((each) => exactly<Promise<number[]>>()(each.all()));
const callable = await link.call.callable();
exactly<Promise<string>>()(callable(1));
exactly<Promise<number>>()(callable.twice(1));

const listener = remote({ changed: (id: number) => id > 0 });
await link.call.watch(listener);
exactly<boolean>()((await link.call.giveBack(listener)).changed(1));
release(listener);
release(statement);

exactly<Link<Api> | undefined>()(currentLink<Api>());
exactly<Link<Api>>()(connect<Api>(new SharedWorker("worker.js")));
exactly<Link<Api>>()(connect<Api>(windowEndpoint(parent, { origin: "https://example.com" })));
serve<Api>(api, { onConnect: (page) => exactly<Promise<number>>()(page.call.todos.add("milk")) });

// @ts-expect-error the field is not marked
link.call.unmarked.add();
// @ts-expect-error wrong type of argument
link.call.todos.add(1);
// @ts-expect-error a path is not a method
link.call.todos();
// @ts-expect-error this would be the `apply` of a function
link.call.todos.apply(1);
// @ts-expect-error a stub has no fields
statement.sql;
// @ts-expect-error the listener is not marked
link.call.watch({ changed: () => true });
// @ts-expect-error the stub of another type
link.call.run(callable);
// @ts-expect-error not a stub
callsTo(api);
// @ts-expect-error neither a stub nor marked
release({});
// @ts-expect-error not an object
remote(5);
// @ts-expect-error the origin is required
windowEndpoint(parent, {});

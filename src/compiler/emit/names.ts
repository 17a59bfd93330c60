/** The names that compiled code adds. They share a prefix that the source does not contain. */
export class Names {
  /** The imports, which `scheduler/runtime/version2.ts` explains. */
  readonly machine: string;
  readonly runtime: string;
  readonly join: string;
  readonly enter: string;
  readonly save: string;
  readonly resume: string;
  readonly invoke: string;
  readonly development: string;
  /** In each function: its chain, the point that it was resumed at, and the result of its latest call. */
  readonly chain: string;
  readonly point: string;
  readonly result: string;
  /** The extra parameter by which a caller that knows the function shows that it is on the chain. */
  readonly pass: string;
  readonly #prefix: string;
  #count = 0;

  constructor(source: string) {
    // A name can spell its dollars and digits as escapes.
    const text = source.replace(/\\u\{?0*(24|3\d)\}?/g, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
    let prefix = "$$";
    for (let n = 1; text.includes(prefix); n++) prefix = `$${n}$`;
    this.#prefix = prefix;
    this.machine = this.local("m");
    this.runtime = this.local("rt");
    this.join = this.local("join");
    this.enter = this.local("enter");
    this.save = this.local("save");
    this.resume = this.local("resume");
    this.invoke = this.local("invoke");
    this.development = this.local("dev");
    this.chain = this.local("c");
    this.point = this.local("p");
    this.result = this.local("v");
    this.pass = this.local("pass");
  }

  /** A name that each function may have for itself. */
  local(name: string): string {
    return this.#prefix + name;
  }

  /** A name that nothing else in the file has. */
  fresh(stem: string): string {
    return `${this.#prefix}${stem}_${++this.#count}`;
  }
}

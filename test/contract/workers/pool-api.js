import { currentJob, expose, remote } from "stretto";
import { env, sleep } from "../../harness/kit.js";

/** Exposes the methods that the pool's cases call. */
export function serve(options) {
  const id = Math.random();
  const exit = () => (env.node ? process.exit(3) : self.close());
  let inside = 0;
  let kept;
  const link = expose(
    {
      id: () => id,
      echo: (value) => value,
      keep(value) {
        kept = value;
      },
      kept: () => kept,
      mark(name) {
        link.notify.record(name);
        return name;
      },
      /** Waits for its gate. Released with "exit", it ends the worker. */
      async hold(name) {
        link.notify.record(name);
        const { signal } = currentJob();
        signal.addEventListener(
          "abort",
          () => signal.reason.code === "CLOSED" || link.notify.record(`${name} aborted`),
        );
        // Leaves the job, or the call to the gate would be aborted with it.
        await undefined;
        if ((await link.call.gate(name)) === "exit") exit();
        return id;
      },
      /** One method that is short or long: a string is the name of a gate to wait for. */
      holdOrEcho(value) {
        return typeof value === "string" ? this.hold(value) : value;
      },
      /** Holds the thread while `flag` is 0. */
      block(flag) {
        link.notify.record("block");
        Atomics.wait(flag, 0, 0);
      },
      spin(name) {
        const job = currentJob();
        link.notify.record(name);
        while (!job.aborted);
      },
      /** Holds the thread for 3 s, whatever happens to its call. Not every engine can stop an endless loop. */
      hang(name) {
        link.notify.record(name);
        for (const end = performance.now() + 3000; performance.now() < end; );
      },
      async overlap(value) {
        const others = inside++;
        await (value % 8 === 0 ? sleep(1) : undefined);
        inside--;
        return { value, others, id };
      },
      double(n) {
        if (n < 0) throw new RangeError("negative");
        return 2 * n;
      },
      async meet(barrier) {
        await barrier.waitAsync();
        return id;
      },
      apply: (callback, value) => callback(value),
      *count(to) {
        for (let i = 0; i < to; i++) yield i;
      },
      /** Yields its id, and again once its gate has opened. */
      async *gated(name) {
        yield id;
        await link.call.gate(name);
        yield id;
      },
      object: () => remote({ id: () => id, gate: (name) => link.call.gate(name) }),
      job() {
        const job = currentJob();
        return { priority: job.priority, remaining: job.remaining(), name: job.name };
      },
      exitSoon: () => void setTimeout(exit),
      exit,
    },
    { ...env.options, ...options },
  );
}

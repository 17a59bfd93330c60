import type { Link } from "../../index.ts";
import { jsonLoss } from "../measure/methods/bytes.ts";
import type { Caller } from "../measure/methods/method.ts";
import { digest, type PayloadSpec } from "../payloads/index.ts";
import type { Times } from "../results/csv.ts";
import { type Bounds, calibrate, offsetFrom } from "./offset.ts";
import type { Log, ResponderApi } from "./protocol.ts";

/** A calibration serves for this many ms. */
const CALIBRATION_LIFE = 1000;

/** What a requester sends in a segment. */
export type Supply =
  /** Transport timing: a new payload for each run, made and packed outside the timed part. */
  | { fresh(): unknown }
  /** End to end: these take turns. With `consumed`, sending uses one up, and what comes back takes its place. */
  | { values: unknown[]; consumed: boolean };

/** Sends requests to one worker, and times them. One reading is the time of `span` round trips in a row. */
export class Requester {
  readonly #caller: Caller;
  readonly #control: Link<ResponderApi>;
  #bounds: Bounds | undefined;
  #calibratedAt = 0;
  #supply: Supply = { values: [], consumed: false };
  #span = 1;
  #readings = 0;
  #starts: number[] = [];
  #ends: number[] = [];
  /** With transport timing: what is about to cross, or has just crossed. */
  #packed: unknown;
  #sentDigest = 0;
  #lastReply: unknown;

  /** Rejects if the worker fails during a segment in which it answers from a loop of its own. */
  failure: Promise<never> = new Promise(() => {});

  constructor(caller: Caller, control: Link<ResponderApi>) {
    this.#caller = caller;
    this.#control = control;
  }

  /** Calibrates the worker's clock, unless that was done a moment ago. */
  async calibrate(): Promise<void> {
    if (this.#bounds && performance.now() - this.#calibratedAt < CALIBRATION_LIFE) return;
    this.#bounds = await calibrate(() => this.#control.call.now());
    this.#calibratedAt = performance.now();
  }

  /** Readies both ends for a segment. */
  async begin(supply: Supply, readings: number, span: number): Promise<void> {
    this.#supply = supply;
    this.#readings = readings;
    this.#span = span;
    this.#starts = [];
    this.#ends = [];
    if ("values" in supply) this.#sentDigest = digest(supply.values[(readings * span - 1) % supply.values.length]);
    const begun = this.#control.call.begin(readings, span);
    this.failure = begun.then(() => new Promise<never>(() => {}));
    await Promise.race([this.#caller.looping?.() ?? begun, this.failure]);
  }

  /** The untimed work before a reading. */
  pack(reading: number): void {
    if (!("fresh" in this.#supply)) return;
    const value = this.#supply.fresh();
    if (reading === this.#readings - 1) this.#sentDigest = digest(value);
    this.#packed = this.#caller.pack(value);
  }

  /** One timed reading, counted from `intended` if it was due at a set time. */
  async send(reading: number, intended?: number): Promise<void> {
    const caller = this.#caller;
    const supply = this.#supply;
    const start = intended ?? performance.now();
    if ("values" in supply) {
      const { values, consumed } = supply;
      const end = (reading + 1) * this.#span;
      for (let trip = reading * this.#span; trip < end; trip++) {
        this.#lastReply = caller.unpack(await caller.call(caller.pack(values[trip % values.length])));
        if (consumed) values[trip % values.length] = this.#lastReply;
      }
    } else {
      this.#packed = await caller.call(this.#packed);
    }
    this.#ends.push(performance.now());
    this.#starts.push(start);
  }

  /** The untimed work after a reading. */
  unpack(): void {
    if ("fresh" in this.#supply) this.#lastReply = this.#caller.unpack(this.#packed);
  }

  /** Checks the segment's last payload in both directions, and gives one row for each reading. */
  async end(spec: PayloadSpec | undefined): Promise<{ times: Times; clockError: number }> {
    const log = await this.#control.call.end();
    const [arrived, replied] = log.digests ?? [this.#sentDigest, this.#sentDigest];
    if (arrived !== this.#sentDigest) throw new Error(`The payload reached the worker changed.${jsonLoss(spec)}`);
    if (replied !== digest(this.#lastReply)) throw new Error(`The payload came back changed.${jsonLoss(spec)}`);
    this.#lastReply = this.#packed = undefined;
    return this.#rows(log);
  }

  #rows({ received, sent }: Log): { times: Times; clockError: number } {
    const [starts, ends] = [this.#starts, this.#ends];
    const observed = { low: Number.NEGATIVE_INFINITY, high: Number.POSITIVE_INFINITY };
    for (let i = 0; i < starts.length; i++) {
      observed.low = Math.max(observed.low, sent[i] - ends[i]);
      observed.high = Math.min(observed.high, received[i] - starts[i]);
    }
    const { offset, error } = offsetFrom(this.#bounds ?? observed, observed);
    const held = (i: number): number => ("fresh" in this.#supply ? sent[i] - received[i] : 0);
    const roundtrip = starts.map((start, i) => (ends[i] - start - held(i)) / this.#span);
    const to = starts.map((start, i) => received[i] - offset - start);
    return { times: { roundtrip, to, from: roundtrip.map((time, i) => time - to[i]) }, clockError: error };
  }
}

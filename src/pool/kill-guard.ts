/**
 * Keeps a call out of a worker that is stuck. With `killAfter` such a worker may be killed, and a call that could not
 * be taken back would be lost with it, though it never started. So that call is sent only when the worker has just
 * answered a probe, and waits in the pool's queue until then.
 */
export class KillGuard {
  readonly #probe: () => Promise<unknown>;
  readonly #onAnswer: () => void;
  #isProbing = false;
  /**
   * Whether no call has been sent since the probe. If one has, the worker may get stuck in it after answering the
   * probe, so the answer proves nothing.
   */
  #isProbeLast = false;
  #hasJustAnswered = false;

  constructor(probe: () => Promise<unknown>, onAnswer: () => void) {
    this.#probe = probe;
    this.#onAnswer = onAnswer;
  }

  /** Whether such a call may be sent now. If not, `onAnswer` is called when it is worth asking again. */
  admits(): boolean {
    if (this.#hasJustAnswered && this.#isProbeLast) return true;
    if (!this.#isProbing) this.#sendProbe();
    return false;
  }

  /** A call has been sent to the worker. */
  noteCall(): void {
    this.#isProbeLast = false;
  }

  async #sendProbe(): Promise<void> {
    this.#isProbing = this.#isProbeLast = true;
    this.#hasJustAnswered = false;
    try {
      await this.#probe();
    } catch {
      // The link has ended, and the worker's slot sees to that.
      return;
    }
    this.#isProbing = false;
    this.#hasJustAnswered = true;
    this.#onAnswer();
    this.#hasJustAnswered = false;
  }
}

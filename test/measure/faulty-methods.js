// Plain postMessage, with one fault each.
import { postMessageMethod } from "../../dist/lab/measure/index.js";

/** Answers this many requests well, which is past the warm-up of the tests that use it. */
const GOOD_ANSWERS = 4;

function fromMidRun(name, faultyAnswer) {
  let answers = 0;
  const serve = (wiring, answer) =>
    postMessageMethod.serve(wiring, (request) =>
      answers++ < GOOD_ANSWERS ? answer(request) : faultyAnswer(answer(request)),
    );
  return { ...postMessageMethod, name, serve };
}

function raise(message) {
  throw new Error(message);
}

export const FAULTY = {
  cannotOpen: { ...postMessageMethod, name: "cannotOpen", open: () => raise("No way in.") },
  cannotServe: { ...postMessageMethod, name: "cannotServe", serve: () => raise("No way out.") },
  neverReady: { ...postMessageMethod, name: "neverReady", serve() {} },
  garbles: fromMidRun("garbles", () => "something else"),
  crashes: fromMidRun("crashes", () => raise("Out of luck.")),
  hangs: fromMidRun("hangs", () => {
    for (;;) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  }),
};

import { capabilities } from "stretto";
import { byId, clear, type Mode, onMode, say, show } from "../common/panel.ts";
import { plain, stretto } from "./engines.ts";
import { type Grids, HEIGHT, seed, WIDTH } from "./life.ts";

/** An opaque blue, as the bytes of one pixel. */
const ALIVE = new Uint32Array(Uint8Array.of(60, 130, 235, 255).buffer)[0];
/** The times shown are the means of this many calls, so that they can be read. */
const SAMPLES = 20;

const { sharedMemory, reason, fix } = capabilities();
const Memory = sharedMemory ? SharedArrayBuffer : ArrayBuffer;
const canvas = Object.assign(byId<HTMLCanvasElement>("world"), { width: WIDTH, height: HEIGHT });
const picture = new ImageData(WIDTH, HEIGHT);
let mode: Mode;
let running: AbortController | undefined;

function draw(grids: Grids, generation: number): void {
  const cells = grids[generation % 2];
  const pixels = new Uint32Array(picture.data.buffer);
  let alive = 0;
  for (let i = 0; i < cells.length; i++) {
    pixels[i] = cells[i] * ALIVE;
    alive += cells[i];
  }
  canvas.getContext("2d")?.putImageData(picture, 0, 0);
  show({ generation, alive });
}

/** Runs from generation 0 until `signal` aborts. Its grids are new, since the last run's workers may still be writing. */
async function run(signal: AbortSignal): Promise<void> {
  const grids: Grids = [new Uint8Array(new Memory(WIDTH * HEIGHT)), new Uint8Array(new Memory(WIDTH * HEIGHT))];
  seed(grids[0]);
  draw(grids, 0);
  if (mode === "stretto" && !sharedMemory) return say(`A shared grid needs shared memory. ${reason} ${fix}`);
  const engine = { plain, stretto }[mode]();
  signal.addEventListener("abort", () => engine.close?.());
  await engine.ready;

  const steps = Number(byId<HTMLSelectElement>("steps").value);
  const calls: { held: number; each: number }[] = [];
  const mean = (time: "held" | "each"): number => calls.reduce((sum, call) => sum + call[time], 0) / calls.length;
  for (let generation = 0; ; generation += steps) {
    await new Promise(requestAnimationFrame);
    signal.throwIfAborted();
    const start = performance.now();
    const done = engine.advance(grids, generation, steps);
    const held = performance.now() - start;
    await done;
    signal.throwIfAborted();
    if (calls.push({ held, each: (performance.now() - start) / steps }) > SAMPLES) calls.shift();
    show({ threads: engine.threads, each: `${mean("each").toFixed(2)} ms`, held: `${mean("held").toFixed(1)} ms` });
    draw(grids, generation + steps);
  }
}

function restart(): void {
  running?.abort();
  running = new AbortController();
  const { signal } = running;
  clear("each", "held", "threads");
  say("");
  run(signal).catch((error) => signal.aborted || say(`${error} Press “Start again” to try once more.`));
}

byId("restart").addEventListener("click", restart);
byId("steps").addEventListener("change", restart);
onMode((chosen) => {
  mode = chosen;
  restart();
});

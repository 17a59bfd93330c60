import { capabilities } from "stretto";
import { byId, clear, type Mode, onMode, say, show } from "../common/panel.ts";
import { plain, stretto } from "./players.ts";
import { BUFFER, RATE } from "./synth.ts";
import type { Tally } from "./worklet.ts";

const STALL_MS = 200;
const PAUSE_MS = 100;

const { sharedMemory, reason, fix } = capabilities();
let mode: Mode;
let playing: AbortController | undefined;
let stalls = 0;

async function play(signal: AbortSignal): Promise<void> {
  const context = new AudioContext({ sampleRate: RATE });
  signal.addEventListener("abort", () => context.close());
  // With no output device, or no permission to play, a context stays suspended and reports no error.
  const hint = setTimeout(
    () => signal.aborted || say("The browser has not started the sound. Is there an output?"),
    2000,
  );
  await context.resume();
  clearTimeout(hint);
  signal.throwIfAborted();
  say("");
  await context.audioWorklet.addModule(new URL("./worklet.js", import.meta.url));
  signal.throwIfAborted();
  const node = await { plain, stretto }[mode](context, signal);
  signal.throwIfAborted();
  node.port.onmessage = ({ data }: MessageEvent<Tally | number>) => {
    if (typeof data !== "number" && !signal.aborted) showTally(data);
  };
  const analyser = new AnalyserNode(context, { fftSize: 1024 });
  node.connect(analyser).connect(context.destination);
  drawWave(analyser, signal);
}

function showTally({ underruns, silent, played }: Tally): void {
  const seconds = (samples: number): string => `${(samples / RATE).toFixed(1)} s`;
  show({ underruns, silence: seconds(silent), played: seconds(played), stalls });
}

function drawWave(analyser: AnalyserNode, signal: AbortSignal): void {
  const canvas = byId<HTMLCanvasElement>("wave");
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  pen.clearRect(0, 0, canvas.width, canvas.height);
  if (signal.aborted) return;
  const samples = new Float32Array(analyser.fftSize);
  analyser.getFloatTimeDomainData(samples);
  pen.strokeStyle = getComputedStyle(canvas).color;
  pen.lineWidth = 3;
  pen.beginPath();
  for (const [x, sample] of samples.entries()) pen.lineTo(x, canvas.height * (0.5 - 1.8 * sample));
  pen.stroke();
  requestAnimationFrame(() => drawWave(analyser, signal));
}

/** Ends what is playing, and starts afresh if `on`. */
function restart(on: boolean, notice = ""): void {
  const impossible = mode === "stretto" && !sharedMemory;
  playing?.abort();
  playing = on && !impossible ? new AbortController() : undefined;
  show({ play: playing ? "Stop" : "Play" });
  say(impossible ? `A Ring needs shared memory. ${reason} ${fix}` : notice);
  if (!playing) return;
  const { signal } = playing;
  stalls = 0;
  showTally({ underruns: 0, silent: 0, played: 0 });
  play(signal).catch((error) => signal.aborted || restart(false, String(error)));
}

function stall(): void {
  if (playing && byId<HTMLInputElement>("stall").checked) {
    const end = performance.now() + STALL_MS;
    while (performance.now() < end);
    stalls++;
  }
  setTimeout(stall, PAUSE_MS);
}

show({ buffer: `${(1000 * BUFFER) / RATE} ms` });
byId("play").addEventListener("click", () => restart(!playing));
onMode((chosen) => {
  mode = chosen;
  clear("underruns", "silence", "played", "stalls");
  restart(playing !== undefined);
});
stall();

// The page around the benchmark: its controls. The jobs are in workload/.
import { byId, type Mode, onMode, say, show } from "../common/panel.ts";
import { CYCLE_MS, showFigures } from "./figures.ts";
import { createGraph } from "./graph.ts";
import { generateTasks, type Run, start } from "./workload/main.ts";

const tasks = await generateTasks(CYCLE_MS, 1);
const addToGraph = createGraph(byId("graph"));
const field = byId<HTMLInputElement>("keys");
const typist = byId<HTMLInputElement>("typist");
let mode: Mode;
let run: Run | undefined;
let stop: AbortController | undefined;

/** Shows the field's whole value, which is right after any kind of edit, in place of the typist's text. */
function followField(at: number): void {
  typist.checked = false;
  run?.setText(field.value, at);
}

function restart(): void {
  stop?.abort();
  run = undefined;
  // A hidden tab has no frames to measure.
  if (document.hidden) return;
  stop = new AbortController();
  show({ echo: "" });
  say("");
  run = start({
    // On a device that the load overwhelms, EDF would put the late jobs before the keys.
    policy: mode === "stretto" ? "fp" : undefined,
    aes: byId<HTMLInputElement>("aes").checked,
    tasks: byId<HTMLInputElement>("tasks").checked ? tasks : [],
    keysPerSecond: typist.checked ? 10 : 0,
    duration: Infinity,
    // On such a device plain JavaScript never catches up, so each freeze would be longer than the one before.
    skipAfter: 3000,
    box: byId("box"),
    echo: byId("echo"),
    signal: stop.signal,
  });
  const { signal } = stop;
  run.ended.catch((error) => signal.aborted || say(String(error)));
  showFigures(run, (rate) => addToGraph(rate, mode), signal);
  if (field.value) followField(performance.now());
}

onMode((chosen) => {
  mode = chosen;
  restart();
});
byId("load").addEventListener("change", ({ target }) => {
  if (target === typist && typist.checked) field.value = "";
  restart();
});
document.addEventListener("visibilitychange", restart);
field.addEventListener("input", ({ timeStamp }) => followField(timeStamp));

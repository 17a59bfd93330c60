import { capabilities } from "../../index.ts";
import { formatTime, realClock, timerResolution } from "../measure/index.ts";
import { byId } from "../report/dom.ts";
import { html } from "../report/html.ts";

interface Ability {
  name: string;
  works: boolean;
  /** Shown in place of "Yes" or "No". */
  value?: string;
  /** Why not, and what follows. */
  otherwise: string;
}

function timer(): Ability {
  try {
    const step = timerResolution(realClock);
    const otherwise = "Short round trips are timed in batches.";
    return { name: "Timer step", works: step < 0.05, value: formatTime(step), otherwise };
  } catch (error) {
    return { name: "Timer step", works: false, otherwise: (error as Error).message };
  }
}

function abilities(): Ability[] {
  const { sharedMemory, waitAsync, reason, fix } = capabilities();
  const cores = navigator.hardwareConcurrency;
  return [
    { name: "Cores", works: cores > 1, value: String(cores ?? "Unknown"), otherwise: "Workers share the page's core." },
    timer(),
    {
      name: "Isolated page",
      works: crossOriginIsolated,
      otherwise: "That takes HTTPS or localhost, and the COOP and COEP headers, which a proxy may have removed.",
    },
    { name: "Shared memory", works: sharedMemory, otherwise: `${reason} ${fix} Methods that need it are skipped.` },
    {
      name: "Atomics.waitAsync",
      works: waitAsync,
      otherwise: "This browser lacks it. Methods that need it are skipped.",
    },
    {
      name: "Wake lock",
      works: "wakeLock" in navigator,
      otherwise: "This browser lacks it. Turn off the screen's time-out for long plans.",
    },
  ];
}

/** Lists what this device can do, and why not. */
export function showAbilities(): void {
  const items = abilities().map(
    ({ name, works, value = works ? "Yes" : "No", otherwise }) =>
      html`<div class="${works ? "has" : "lacks"}"><dt>${name}</dt><dd><strong>${value}</strong>${!works && html`<small>${otherwise}</small>`}</dd></div>`,
  );
  byId("abilities").innerHTML = html`${items}`.text;
}

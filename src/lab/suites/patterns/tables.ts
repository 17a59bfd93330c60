import { formatRatio, formatTime } from "../../measure/index.ts";
import type { Table } from "../../results/format.ts";
import { type Comparison, compare, estimate } from "../../statistics/index.ts";
import { targetsOf } from "./patterns.ts";
import type { PatternResult } from "./rounds.ts";
import { WAY } from "./ways.ts";

/** How many times as fast one way is as another, round by round. Nothing unless both were measured. */
export function speedUpOf({ ways }: PatternResult, subject: string, rival: string): Comparison | undefined {
  const [own, other] = [subject, rival].map((wanted) => ways.find(({ name }) => name === wanted));
  return own && other && compare(own.rounds, other.rounds);
}

function ratioCell(speedUp: Comparison | undefined): string {
  return speedUp ? `${formatRatio(speedUp)}${speedUp.value < 1 ? " slower" : ""}` : "";
}

function targetCell(result: PatternResult, favoured: boolean): string {
  const { target, comlinkTarget } = targetsOf(result.pattern, favoured);
  const least = target ?? comlinkTarget;
  const speedUp = speedUpOf(result, WAY.stretto, target ? WAY.postMessage : WAY.comlink);
  if (!least || !speedUp) return "";
  const outcome = speedUp.value >= least ? "met" : "missed";
  return target ? `${least}×: ${outcome}` : `${least}× comlink: ${outcome}, ${formatRatio({ value: speedUp.value })}`;
}

/** The speed-ups and the times of patterns that were measured. `fastEngine` is Node or Chromium on several cores. */
export function patternTables(results: readonly PatternResult[], fastEngine: boolean): Table[] {
  const { ways } = results[0];
  const names = ways.map(({ name }) => name);
  const rivals = names.filter((name) => name !== WAY.postMessage);
  const shared = ways.some(({ name, transport }) => name === WAY.stretto && transport === "shared");
  const rounds = ways[0].rounds.length;
  return [
    {
      title: `Speed-up over hand-written postMessage, with Stretto on the ${shared ? "shared-memory" : "message"} transport`,
      caption: "Each way ran these in turn in a new process or frame, with no warm-up. Below 1× is a loss.",
      columns: ["Pattern", ...rivals, "Stretto's target"],
      rows: results.map((result) => [
        result.pattern.title,
        ...rivals.map((name) => ratioCell(speedUpOf(result, name, WAY.postMessage))),
        targetCell(result, fastEngine && shared),
      ]),
    },
    {
      title: `Times, as the median of ${rounds} ${rounds === 1 ? "round" : "rounds"}`,
      caption: "Calls echo a nested record, a short string and 256 floats in turn. Every answer was checked.",
      columns: ["Pattern", ...names],
      rows: results.map(({ pattern, ways }) => [
        pattern.title,
        ...ways.map((way) => formatTime(estimate(way.rounds).value)),
      ]),
    },
  ];
}

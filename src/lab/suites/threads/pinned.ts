// The Node process that is held to some of the cores, and runs one race.
import { answerParent } from "../../launcher/parent.ts";
import { runRace } from "./race.ts";

answerParent(runRace);

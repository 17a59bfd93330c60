// The Node process that is held to some of the cores, and compares pools there.
import { answerParent } from "../../launcher/parent.ts";
import { comparePools } from "./pools.ts";

answerParent(comparePools);

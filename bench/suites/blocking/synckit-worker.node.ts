import { runAsWorker } from "synckit";
import { box } from "./box.ts";

runAsWorker(box);

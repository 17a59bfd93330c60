import { expose } from "../../../index.ts";
import { work } from "../../measure/work.ts";

expose({ work });

import { expose } from "stretto/comlink";
import { api } from "./api.ts";

expose(api);

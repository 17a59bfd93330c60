import { expose } from "stretto";
import { api } from "./api.ts";

expose(api);

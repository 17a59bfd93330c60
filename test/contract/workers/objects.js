import { expose } from "stretto";
import { api } from "./objects-api.js";

expose(api);

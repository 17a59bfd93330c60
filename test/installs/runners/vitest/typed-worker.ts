import { expose } from "stretto";

expose({ add: (a: number, b: number): number => a + b });

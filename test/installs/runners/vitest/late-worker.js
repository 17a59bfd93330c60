import { expose } from "stretto";

const name = await new Promise((resolve) => setTimeout(resolve, 20, "late"));

expose({ name: () => name });

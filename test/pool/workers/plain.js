import { expose } from "stretto";

expose({
  later: (value) => new Promise((resolve) => setTimeout(resolve, 30, value)),
  never: () => new Promise(() => {}),
  exit: () => process.exit(1),
});

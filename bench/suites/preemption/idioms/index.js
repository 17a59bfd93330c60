// Small programs as people write them. Each takes the data of `idiomWorks`, and is bundled as it is and compiled.
export * from "./control.js";
export * from "./lists.js";
export * from "./objects.js";
export * from "./text.js";

import "./late-worker.js";

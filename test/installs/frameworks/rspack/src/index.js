import { check } from "./lib/check.ts";

document.body.appendChild(document.createElement("output")).textContent = await check();

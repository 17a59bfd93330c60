// Prints how many workers a pool starts by default.
import { createPool } from "stretto";

let spawned = 0;
await createPool(() => void spawned++).close();
console.log(String(spawned));

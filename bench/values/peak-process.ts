// Fetches rows once, by one way, and prints the most memory that this process has held, in bytes.
import { openRows, type Way } from "./large-result.ts";

const [way, count, seed] = process.argv.slice(2);
const source = await openRows(Number(count), Number(seed));
const { length } = await source.fetch(way as Way);
if (length !== Number(count)) throw new Error(`Only ${length} rows came.`);
console.log(process.resourceUsage().maxRSS * 1024);
await source.close();

"use preempt";
import { connection } from "next/server";
import { runBusyJob } from "../lib/busy.ts";
import { Found } from "./found.jsx";

export default async function Page() {
  await connection();
  const factor = 2;
  async function scale(numbers) {
    "use server";
    return numbers.map((number) => number * factor);
  }
  return (
    <>
      <p id="server">{await runBusyJob()}</p>
      <Found scale={scale} />
    </>
  );
}

import { connection } from "next/server";
import { runBusyJob } from "../lib/busy.ts";
import { Found } from "./found.jsx";

export default async function Page() {
  await connection();
  return (
    <>
      <p id="server">{await runBusyJob()}</p>
      <Found />
    </>
  );
}

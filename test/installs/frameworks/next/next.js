// The command `next`, without telemetry.
process.env.NEXT_TELEMETRY_DISABLED = "1";
require("next/dist/bin/next");

import react from "@vitejs/plugin-react";
import stretto from "stretto/vite";

export default { plugins: [react(), stretto({ isolation: true, packages: ["lodash.times"] })] };

import stretto from "stretto/vite";
import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [stretto()],
  test: { setupFiles: ["@vitest/web-worker"] },
});

import { sveltekit } from "@sveltejs/kit/vite";
import stretto from "stretto/vite";

export default { plugins: [sveltekit(), stretto({ isolation: true, packages: ["lodash.times"] })] };

<script>
import { onMount } from "svelte";
import { check } from "$lib/check.ts";

// biome-ignore lint/correctness/noUnusedVariables: the markup uses it.
let found = $state();
onMount(async () => {
  found = await check();
});
</script>

<output>{found}</output>

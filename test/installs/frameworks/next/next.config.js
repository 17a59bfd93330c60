// Next reads this file first. It is the manual's next.config.mjs, with two settings for the test's sake.
module.exports = async () => {
  const { default: config } = await import("./next.config.mjs");
  return {
    ...config,
    // Next would ask online for advisories.
    experimental: { agentUpgrade: false },
    // webpack would warn of the worker's top-level await, since Next tells it that browsers have no async functions.
    webpack: (base) => config.webpack({ ...base, output: { ...base.output, environment: { asyncFunction: true } } }),
  };
};

exports.loop = function loop(tick, n) {
  "use preempt";
  tick();
  let sum = 0;
  for (let i = 1; i <= n; i++) sum += i;
  return sum;
};

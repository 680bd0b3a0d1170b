// Preloaded into a node, whose clock then jumps a minute ahead at one SIGUSR2, and back at the next.
const trueNow = Date.now;
let aheadMs = 0;
Date.now = () => trueNow() + aheadMs;
process.on("SIGUSR2", () => {
  aheadMs = 60_000 - aheadMs;
});

export { claim } from "./claim.ts";
export { abandon, commitEffects, settle } from "./settle.ts";
export { beginAnswer, stopWaiting } from "./takeover.ts";
export { lapse, reclaim, renew } from "./upkeep.ts";

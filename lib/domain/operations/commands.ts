export { claim } from "./claim.ts";
export { abandon, commitEffects, settle } from "./settle.ts";
export { lapse, reclaim, renew } from "./upkeep.ts";

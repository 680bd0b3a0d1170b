export { claim } from "./claim.ts";
export { abandon, settle, settleUnclaimed } from "./settle.ts";
export { lapse, reclaim, renew } from "./upkeep.ts";

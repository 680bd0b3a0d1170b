export { keysToAskAbout } from "../../../db/queries/recovery.ts";

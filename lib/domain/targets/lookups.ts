export { changesOfTarget } from "../../../db/queries/targets.ts";

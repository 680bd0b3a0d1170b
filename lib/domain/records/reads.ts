export { getRecord } from "../../../db/queries/records.ts";

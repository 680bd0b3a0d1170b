export { countRecords, getRecord, listRecords } from "../../../db/queries/records.ts";

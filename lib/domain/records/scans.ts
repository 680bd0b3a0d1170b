export { countRecords, getRecord as getLargeRecord, listRecords } from "../../../db/queries/records.ts";

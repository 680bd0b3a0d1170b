export { listAudit } from "../../db/queries/audit.ts";
export { listApiKeys, listCustomers } from "../../db/queries/customer-lists.ts";

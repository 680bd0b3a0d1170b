export { listAudit } from "../../db/queries/audit.ts";
export { listApiKeys, listCustomers } from "../../db/queries/customer-lists.ts";
export { countDeliveries, deliveryInFull, listDeliveries } from "../../db/queries/delivery-lists.ts";
export { countJobs, jobById, listJobs } from "../../db/queries/job-lists.ts";

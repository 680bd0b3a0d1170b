export { jobInFull } from "../jobs/reports.ts";
export { getKey, getRequest } from "../log/operation-file.ts";
export { search } from "../log/search.ts";
export { deliveryInFull } from "../webhooks/reports.ts";

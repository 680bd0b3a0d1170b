export { findOpsKey } from "../../db/queries/audit.ts";
export { findCredential } from "../../db/queries/credentials.ts";

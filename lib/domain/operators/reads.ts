export { findOpsKey } from "../../../db/queries/audit.ts";
export { findCredential } from "../../../db/queries/credentials.ts";
export { findPortalSession } from "../../../db/queries/portal-sessions.ts";
export { hasUsers, userByEmail, userById } from "../../../db/queries/users.ts";

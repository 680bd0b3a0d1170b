import { createDatabaseOn } from "../../scripts/services/postgres.ts";

export { makeCertificate } from "../../scripts/services/certificates.ts";
// A test that stops or pauses a server starts one of its own.
export { startNginx } from "../../scripts/services/nginx.ts";
export { startPgBouncer } from "../../scripts/services/pgbouncer.ts";
export { dumpDatabase, startPostgres } from "../../scripts/services/postgres.ts";
export { startPython } from "../../scripts/services/python.ts";
export { startRedis } from "../../scripts/services/redis.ts";
export { freePort, type Service } from "../../scripts/services/service.ts";

function shared(variable: string): string {
  const url = process.env[variable];
  if (!url) throw new Error(`${variable} is not set. The shared servers exist only under Vitest.`);
  return url;
}

/** The Redis that all test files share: keep apart by key prefix or customer, and never flush it. */
export function redisUrl(): string {
  return shared("ONCEGATE_TEST_REDIS_URL");
}

/** The URL of a new, empty database on the shared PostgreSQL, or on the given server. */
export function createDatabase(serverUrl = shared("ONCEGATE_TEST_POSTGRES_URL")): Promise<string> {
  return createDatabaseOn(serverUrl);
}

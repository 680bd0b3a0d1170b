import { createDatabaseOn, startPostgres } from "../../scripts/services/postgres.ts";
import { startRedis } from "../../scripts/services/redis.ts";
import { launchServer } from "../support/server.ts";

/** Two nodes on PostgreSQL and Redis, as one server: the browser talks to one, and the test itself to the other. */
export async function launchTwoNodes(config) {
  const [postgres, redis] = await Promise.all([startPostgres(), startRedis()]);
  const env = { DATABASE_URL: await createDatabaseOn(postgres.url), REDIS_URL: redis.url };
  const [forBrowser, forTest] = await Promise.all([1, 2].map(() => launchServer({ config, env })));
  async function close() {
    await Promise.all([forBrowser.close(), forTest.close()]);
    await Promise.all([postgres.discard(), redis.discard()]);
  }
  return { ...forTest, adminUrl: forBrowser.adminUrl, close };
}

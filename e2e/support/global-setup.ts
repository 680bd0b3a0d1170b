import type { TestProject } from "vitest/node";
import { startPostgres } from "../../scripts/services/postgres.ts";
import { startRedis } from "../../scripts/services/redis.ts";
import { build } from "../../scripts/setup/steps.mjs";

/** Builds the server, and starts the Redis and the PostgreSQL that a run's test files share. */
export default async function setup(project: TestProject): Promise<() => Promise<void>> {
  // Nothing ever crashes the shared PostgreSQL, so it need not wait for the disk.
  const [redis, postgres] = await Promise.all([startRedis(), startPostgres({ settings: { fsync: "off" } })]);
  // Workers inherit the environment, and unlike Vitest's `provide` it can be read from any kind of process.
  process.env.ONCEGATE_TEST_REDIS_URL = redis.url;
  process.env.ONCEGATE_TEST_POSTGRES_URL = postgres.url;

  // A broken build fails the run, but only after the tests of the sources have said what they can about it.
  let buildFailure: Error | undefined;
  const buildServer = async () => {
    buildFailure = await build(["server"]).then(
      () => undefined,
      (error: Error) => error,
    );
  };
  await buildServer();
  project.onTestsRerun(buildServer);

  return async () => {
    await Promise.all([redis.stop(), postgres.stop()]);
    if (!buildFailure) return;
    console.error(buildFailure.message);
    process.exitCode = 1;
  };
}

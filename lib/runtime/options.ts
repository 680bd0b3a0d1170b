import type { Logger } from "pino";
import { SteadyClock } from "../base/clock.ts";
import { SetupError } from "../base/config/resolve.ts";
import { createLogger, neverThrowing } from "../base/logger.ts";
import { type Clock, systemClock } from "../base/util/time.ts";

/** Where a gateway keeps its state. Each option that is left out comes from the environment variable named. */
export interface GatewayOptions {
  /** The folder for SQLite. `ONCEGATE_DATA`, or `.oncegate`. */
  data?: string;
  /** `DATABASE_URL`. */
  databaseUrl?: string | null;
  /** `REDIS_URL`. */
  redisUrl?: string | null;
  /** `ONCEGATE_REDIS_PREFIX`. */
  redisPrefix?: string;
  /** An admin token for the ops API. `ONCEGATE_ADMIN_TOKEN`. */
  adminToken?: string | null;
  /** Allows PostgreSQL without Redis. */
  singleNode?: boolean;
  logger?: Logger;
  clock?: Clock;
}

/** What only the server and the tests set. */
export interface RuntimeOptions extends GatewayOptions {
  /** The built store worker. Without it, SQLite runs on this thread. */
  workerScript?: URL;
  /** The dashboard has an origin of its own, so an upstream's pages need no sandbox. */
  separateAdmin?: boolean;
  /** With `separateAdmin`, filled in once the server listens. */
  ports?: { customers: string; admin: string };
  /** The port that customers call, which with port 0 is known only once it is open. */
  publicPort?(): string;
  /** False leaves background work to `loop.runOnce`. */
  background?: boolean;
}

export type Settings = ReturnType<typeof resolveOptions>;

const env = (name: string) => process.env[name]?.trim() || undefined;

export function resolveOptions(options: RuntimeOptions) {
  const {
    data = env("ONCEGATE_DATA") ?? ".oncegate",
    databaseUrl = env("DATABASE_URL") ?? null,
    redisUrl = env("REDIS_URL") ?? null,
    redisPrefix = env("ONCEGATE_REDIS_PREFIX"),
    adminToken = env("ONCEGATE_ADMIN_TOKEN") ?? null,
    logger = createLogger(),
    // Nodes that share a database are held to its clock, so one must not keep a time of its own.
    clock = databaseUrl && redisUrl ? systemClock : new SteadyClock(),
    background = true,
  } = options;
  if (databaseUrl && !redisUrl && !options.singleNode) {
    throw new SetupError(
      "DATABASE_URL needs REDIS_URL too, since nodes that count alone would multiply every rate limit. " +
        "If this is the only node, pass --single-node.",
    );
  }
  if (redisUrl && !(/^rediss?:\/\//.test(redisUrl) && URL.canParse(redisUrl))) {
    throw new SetupError("REDIS_URL must look like redis://host:6379 or rediss://user:password@host:6379.");
  }
  return {
    ...options,
    data,
    databaseUrl,
    redisUrl,
    redisPrefix,
    adminToken,
    logger: neverThrowing(logger),
    clock,
    background,
  };
}

import type { Logger } from "pino";
import { LocalCounters } from "./local.ts";
import { RedisCounters } from "./redis.ts";
import { RedisLink } from "./redis-link.ts";
import type { Counters } from "./types.ts";

export interface CountersOptions {
  /** `redis://` or `rediss://`. Without it, calls are counted in this process. */
  redisUrl?: string | undefined;
  /** Starts every Redis key; `oncegate:` by default. */
  redisPrefix?: string | undefined;
  logger: Logger;
}

export function createCounters({ redisUrl, redisPrefix = "oncegate:", logger }: CountersOptions): Counters {
  if (!redisUrl) return new LocalCounters();
  // The message leaves the URL out, since it may hold a password.
  if (!/^rediss?:\/\//.test(redisUrl) || !URL.canParse(redisUrl)) {
    throw new Error("REDIS_URL must look like redis://host:6379 or rediss://user:password@host:6379");
  }
  return new RedisCounters(new RedisLink(redisUrl, redisPrefix, logger));
}

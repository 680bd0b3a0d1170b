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
  return new RedisCounters(new RedisLink(redisUrl, redisPrefix, logger));
}

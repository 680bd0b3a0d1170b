import type { Usage } from "../limits/types.ts";
import { SECOND } from "../util/time.ts";

export const remaining = ({ rule, used }: Usage) => Math.max(0, rule.limit - used);

/** The three headers that nearly every API sends. */
export const commonLimitHeaders = (usage: Usage): Record<string, string> => ({
  "x-ratelimit-limit": `${usage.rule.limit}`,
  "x-ratelimit-remaining": `${remaining(usage)}`,
  "x-ratelimit-reset": `${Math.ceil(usage.resetAt / SECOND)}`,
});

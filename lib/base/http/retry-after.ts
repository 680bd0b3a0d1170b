import { HOUR, SECOND } from "../util/time.ts";

/** The longest that another server can make us wait. */
export const MAX_RETRY_AFTER_MS = HOUR;

/** The wait that an answer's `Retry-After` asks for, or 0. A date is read against the answer's own `Date`, if it has one. */
export function retryAfterMs(headers: Partial<Record<string, string | string[]>>, now: number): number {
  const [value = ""] = [headers["retry-after"] ?? []].flat();
  const waitMs = Number.isNaN(Number(value))
    ? Date.parse(value) - (Date.parse(`${headers.date}`) || now)
    : Number(value) * SECOND;
  return Math.ceil(Math.min(Math.max(waitMs || 0, 0), MAX_RETRY_AFTER_MS));
}

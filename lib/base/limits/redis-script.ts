import type { Decision, Rule } from "./types.ts";
import { CLOCK_SKEW_MS } from "./window.ts";

/** One question for the script: admit an amount, correct one that was admitted, or with 0 only read the window. */
export interface Check {
  rule: Rule;
  now: number;
  amount: number;
  /** Only for a correction. */
  takenAt?: number;
}

const REFUSALS = [null, "window", "burst"] as const;
const NUMBERS_PER_ANSWER = 4;

/**
 * The `Window` class of `window.ts`, which explains the method, over one hash per key: the field `state`, and a
 * numbered field per bucket. Change the two together.
 *
 * It answers with Redis's time, then `used`, `resetAt`, `refusedBy` and `retryAt` for each key. Past the deadline it
 * answers with the time alone: the node has given up on these calls, so counting them would count a backlog.
 */
export const SCRIPT = `
local SKEW, FREE_TIME, TOTAL = ${CLOCK_SKEW_MS}, 1, 2
local key, windowMs, fixed, buckets, head, tail, freed, total, latest, inSecond

local function secondOf(time) return math.floor(time / 1000) end

local function freeTime(at) return fixed and at - at % windowMs + windowMs or at + windowMs end

local function load()
  local state = redis.call('HGET', key, 'state')
  buckets, head, tail, freed, total, latest, inSecond = {}, 0, 0, 0, 0, 0, 0
  if state then head, tail, freed, total, latest, inSecond = struct.unpack('<dddddd', state) end
end

local function bucket(index)
  buckets[index] = buckets[index] or { struct.unpack('<dd', redis.call('HGET', key, index)) }
  return buckets[index]
end

local function firstAbove(column, value)
  local low, high, index = head, tail, head
  while low < high do
    if bucket(index)[column] > value then high = index else low = index + 1 end
    index = math.floor((low + high) / 2)
  end
  return low
end

local function state() return struct.pack('<dddddd', head, tail, freed, total, latest, inSecond) end

-- Stores the new last bucket and the state, with the buckets before 'live' dropped. HSET comes first because a Redis
-- that is out of memory refuses only a script's first write, and lets HDEL through.
local function closeBucketAt(time, live)
  local oldHead, oldTail, index = head, tail, tail
  while index > live and secondOf(bucket(index - 1)[FREE_TIME]) >= secondOf(time) do index = index - 1 end
  head, tail, buckets[index] = live, index + 1, { time, total }
  redis.call('HSET', key, 'state', state(), index, struct.pack('<dd', time, total))
  redis.call('PEXPIRE', key, windowMs + 2 * SKEW)
  for gone = oldHead, head - 1 do redis.call('HDEL', key, gone) end
  for gone = tail, oldTail - 1 do redis.call('HDEL', key, gone) end
end

local function giveBack(amount, takenUntil)
  local first = firstAbove(FREE_TIME, takenUntil - 1)
  local least = first > head and bucket(first - 1)[TOTAL] or freed
  for index = first, tail - 1 do
    local entry = bucket(index)
    entry[TOTAL] = math.max(least, entry[TOTAL] - amount)
    total = entry[TOTAL]
    redis.call('HSET', key, 'state', state(), index, struct.pack('<dd', entry[FREE_TIME], total))
  end
end

local function decide(now, limit, burst, amount, takenAt)
  if now < latest - SKEW then
    latest = now
    closeBucketAt(freeTime(now), head)
  end
  local at = math.max(now, latest)
  if amount < 0 and freeTime(takenAt) > at then giveBack(-amount, freeTime(takenAt)) end
  local live = firstAbove(FREE_TIME, at)
  if live > head then freed = bucket(live - 1)[TOTAL] end
  if secondOf(at) ~= secondOf(latest) then inSecond = 0 end
  local windowSpent = total - freed + math.max(amount, 1) > limit
  local burstSpent = burst and inSecond >= burst

  if amount > 0 and (takenAt or not (windowSpent or burstSpent)) then
    total, latest, inSecond = total + amount, at, inSecond + 1
    closeBucketAt(freeTime(at), live)
  end

  local needed = windowSpent and math.max(amount, 1) or 1
  local reset = firstAbove(TOTAL, math.max(freed, total + needed - 1 - limit))
  local resetAt = reset < tail and bucket(reset)[FREE_TIME] or freeTime(at)
  local retryAt = math.max(windowSpent and resetAt or now, burstSpent and (secondOf(at) + 1) * 1000 or now)
  return total - freed, resetAt, windowSpent and 1 or burstSpent and 2 or 0, retryAt
end

local clock, deadline = redis.call('TIME'), tonumber(ARGV[1])
local reply = { clock[1] * 1000 + math.floor(clock[2] / 1000) }
if reply[1] > deadline then return reply end

for index, check in ipairs(cjson.decode(ARGV[2])) do
  key, windowMs, fixed = KEYS[index], check[1], check[2]
  load()
  local n = #reply
  reply[n + 1], reply[n + 2], reply[n + 3], reply[n + 4] = decide(unpack(check, 3))
end
return reply
`;

/**
 * In cluster mode a script's keys must all be in one slot, which the part in braces picks. The pool's name is last
 * because it is the only part that may contain a colon.
 */
export function keyOf(prefix: string, rule: Rule): string {
  return `${prefix}{limits}:${rule.customerId}:${rule.apiKeyId ?? ""}:${rule.window}:${rule.windowMs}:${rule.pool}`;
}

export function encodeChecks(checks: Check[]): string {
  // What is absent is `false`, since Lua reads JSON's null as a truthy value.
  return JSON.stringify(
    checks.map(({ rule, now, amount, takenAt }) => [
      rule.windowMs,
      rule.window === "fixed",
      now,
      rule.limit,
      rule.burst ?? false,
      amount,
      takenAt ?? false,
    ]),
  );
}

/** `decisions` is null if the script ran past its deadline. */
export function decodeReply(checks: Check[], reply: number[]): { redisTime: number; decisions: Decision[] | null } {
  const numberAt = (index: number) => reply[index] ?? 0;
  const redisTime = numberAt(0);
  if (reply.length === 1) return { redisTime, decisions: null };

  const decisions = checks.map(({ rule, now }, index) => {
    const start = 1 + index * NUMBERS_PER_ANSWER;
    return {
      rule,
      used: numberAt(start),
      resetAt: numberAt(start + 1),
      at: now,
      refusedBy: REFUSALS[numberAt(start + 2)] ?? null,
      retryAt: numberAt(start + 3),
    };
  });
  return { redisTime, decisions };
}

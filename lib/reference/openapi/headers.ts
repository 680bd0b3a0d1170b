import type { Endpoint, Reference } from "../types.ts";
import { headerName } from "../words.ts";

const LIMIT_MEANINGS: Record<string, string> = {
  "x-ratelimit-limit": "How many calls the pool's window allows.",
  "x-ratelimit-remaining": "How many of them are left.",
  "x-ratelimit-reset": "When the window next frees a call, in Unix seconds.",
  "x-ratelimit-pool": "The pool that this call counted against.",
  "x-ratelimit-burst-limit": "On a burst refusal, how many calls one second allows.",
  "x-ratelimit-burst-reset": "On a burst refusal, when the next second starts, in Unix seconds.",
  "ratelimit-policy": "The pool's limit and window, as in the IETF's RateLimit draft.",
  ratelimit: "What is left of the window, as in the IETF's RateLimit draft.",
};

const text = (description: string) => ({ description, schema: { type: "string" } });
const whole = (description: string) => ({ description, schema: { type: "integer" } });
const each = (names: string[], header: object) => Object.fromEntries(names.map((name) => [name, header]));

/** The response headers of an API: all for `components`, and references to those that an answer may have. */
export function responseHeaders({ contract: { headers, replay }, limitHeaders, endpoints }: Reference) {
  const always = each(headers.requestId, { ...text("Quote it to support."), required: true });
  const limits = Object.fromEntries(
    Object.entries(limitHeaders).map(([name, value]) => {
      const meaning = LIMIT_MEANINGS[name] ?? "Where the caller stands in the pool's window.";
      return [
        name,
        /^\d+$/.test(value) ? { ...whole(meaning), example: Number(value) } : { ...text(meaning), example: value },
      ];
    }),
  );
  const replays = {
    ...each(["idempotent-replayed", ...Object.keys(replay.headers)], text("Sent if this is a stored answer.")),
    "original-request": text("On a replay, the first call's request ID."),
    ...(headers.echoKey && { "idempotency-key": text("The request's own.") }),
  };
  const charges = { "x-credits-charged": whole("What this call was charged. 0 on an error, a replay or a 202.") };
  const jobs = { location: text("The job's `poll_url`.") };
  const errors = {
    "oncegate-error": text("The nearest of the gateway's own error codes."),
    ...each(headers.shouldRetry, {
      description: "Whether the same request, with the same idempotency key, may succeed later.",
      schema: { type: "string", enum: ["true", "false"] },
    }),
  };
  const waits = { "retry-after": text("How many seconds to wait before a retry.") };

  const components: Record<string, object> = {};
  function refer(...groups: (Record<string, object> | false)[]) {
    const references: Record<string, object> = {};
    for (const [lowerCase, header] of groups.flatMap((group) => Object.entries(group || {}))) {
      const name = headerName(lowerCase);
      const id = name.replace(/[^\w.-]/g, "_");
      components[id] = header;
      references[name] = { $ref: `#/components/headers/${id}` };
    }
    return references;
  }

  return {
    components,
    ofSuccess: (endpoint: Endpoint, status: number | string) =>
      refer(
        always,
        !endpoint.public && limits,
        endpoint.key !== "none" && replays,
        endpoint.priced && charges,
        status === 202 && jobs,
      ),
    ofError: (status: number | "default") =>
      refer(
        always,
        status !== 401 && limits,
        status !== 401 && replays,
        status !== 401 && endpoints.some(({ priced }) => priced) && charges,
        errors,
        (headers.retryAfter === "any" ? [409, 429, 503] : headers.retryAfter).includes(Number(status)) && waits,
      ),
  };
}

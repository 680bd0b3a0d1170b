import { isLarge, type StoredBody } from "../../db/large-body.ts";
import type { MeterTerms } from "../../db/tables/metering.ts";
import type { StoredRequest } from "../../db/tables/operations.ts";
import type { Route } from "../base/config/route.ts";
import { parseTarget } from "../base/http/paths.ts";
import { asBuffer, EMPTY } from "../base/util/bytes.ts";
import type { Caller } from "../domain/customers/caller.ts";
import type { Attempt } from "../runtime/attempt.ts";
import type { HostedConfig, Runtime } from "../runtime/runtime.ts";
import type { Ticket } from "../runtime/shares/ticket.ts";
import { readOwnCopy } from "../store/read-large.ts";
import { readInput } from "./admit/input.ts";
import type { ApiRequest } from "./call.ts";
import { startMetering } from "./run/metered.ts";
import { Work } from "./work.ts";

type KeptRequest = StoredRequest & { body: StoredBody | null };

/** A stored request and its route, as the config has it now. */
export interface Restored extends Omit<ApiRequest, "caller" | "ticket" | "secret"> {
  route: Route;
  body: StoredBody;
}

/** Undefined if the request no longer leads to the route that it was stored for. */
export function restoreRequest(
  config: HostedConfig,
  stored: { api: string; route: string; requestId: string; request: KeptRequest | null },
): Restored | undefined {
  const api = config.apis.find(({ name }) => name === stored.api);
  if (!api || !stored.request) return undefined;
  const { method, target, headers, body, peer: { address = null, secure = false } = {} } = stored.request;
  const { path, search } = parseTarget(target);
  const match = api.router.find(method, path);
  if (match?.route.name !== stored.route) return undefined;
  const incoming = { method, target, headers, address, secure };
  const { route, params } = match;
  return {
    id: stored.requestId,
    incoming,
    path,
    search,
    config,
    api,
    params,
    route,
    body: body ?? EMPTY,
  };
}

/** Reads and validates it again, as when it came. `meter` has the rates of its claim. */
export async function restoreWork(
  runtime: Runtime,
  { id, incoming, path, search, config, api, params, route, body }: Restored,
  { caller, ticket, attempt, meter }: { caller: Caller; ticket: Ticket; attempt: Attempt; meter: MeterTerms | null },
): Promise<Work> {
  const request = { id, incoming, path, search, config, api, params, secret: null, caller, ticket };
  await ticket.takeEventually("request_memory", body.length);
  const bytes = isLarge(body)
    ? await readOwnCopy(runtime.store, { customerId: caller.customerId, body })
    : asBuffer(body);
  const work = new Work(runtime, request, route, await readInput(runtime, request, route, bytes), attempt);
  if (meter) startMetering(work, meter);
  return work;
}

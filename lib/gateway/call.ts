import type { RequestRow } from "../../db/tables/index.ts";
import type { Difference, Outcome } from "../../db/vocabulary.ts";
import type { Route } from "../base/config/route.ts";
import type { Incoming, RequestHead } from "../base/http/message.ts";
import { isUnder, type Target } from "../base/http/paths.ts";
import type { Decision } from "../base/limits/types.ts";
import { newId } from "../base/util/ids.ts";
import { KIB } from "../base/util/units.ts";
import type { Caller } from "../domain/customers/caller.ts";
import type { HostedApi, HostedConfig, Runtime } from "../runtime/runtime.ts";
import { UNKNOWN } from "../runtime/shares/resources.ts";
import { Ticket } from "../runtime/shares/ticket.ts";
import type { PoolTakes } from "./claim/pools.ts";

/** What was asked, of which API and by whom. A job's attempt has one too, made from what was stored. */
export interface ApiRequest extends Target {
  id: string;
  incoming: RequestHead;
  /** As it was when the request started. A reload does not change it. */
  config: HostedConfig;
  /** The path and the query are relative to its mount. */
  api: HostedApi;
  params: Record<string, string>;
  caller: Caller | null;
  /** The Oncegate API key that the request carried, which must go no further. */
  secret: string | null;
  ticket: Ticket;
}

/** A request whose caller is waiting. Each stage adds what it has learnt, and the log row is made of it. */
export interface Call extends ApiRequest {
  at: number;
  /** By `performance.now`. */
  began: number;
  incoming: Incoming;
  route: Route | null;
  /** Whose credential was refused as revoked, expired or disabled, so that they can look the refusal up. */
  refused: Pick<Caller, "customerId" | "apiKeyId"> | null;
  decision: Decision | null;
  takes: PoolTakes | null;
  key: string | null;
  operationId: string | null;
  price: number;
  charged: number;
  outcome: Outcome;
  diff: Difference[] | null;
  /** Its log row, if that was committed with its settling. */
  logged: RequestRow | null;
  /** Work that goes on after the answer has left: a stream, a late answer, a result waiting for the store. */
  aftermath: Promise<void> | null;
}

/** The API with the longest mount that holds the path. */
export function apiAt({ apis }: HostedConfig, path: string): HostedApi | undefined {
  let found: HostedApi | undefined;
  for (const api of apis)
    if (isUnder(path, api.mount) && !(found && found.mount.length > api.mount.length)) found = api;
  return found;
}

export function openCall({ config, clock, shares }: Runtime, incoming: Incoming, { path, search }: Target): Call {
  const api = apiAt(config, path) ?? config.nowhere;
  const at = clock.now();
  return {
    id: newId("req", at),
    at,
    began: performance.now(),
    incoming,
    config,
    api,
    path: path.slice(api.mount.length) || "/",
    search,
    ticket: new Ticket(shares),
    route: null,
    refused: null,
    params: {},
    caller: null,
    secret: null,
    decision: null,
    takes: null,
    key: null,
    operationId: null,
    price: 0,
    charged: 0,
    outcome: "executed",
    diff: null,
    logged: null,
    aftermath: null,
  };
}

/** An owner with more calls than this is in a burst. A new connection costs more than an open one. */
const CALM_CALLS = { onNew: 16, onOpen: 64 };
/** A call on an open connection takes the request thread about as long as moving this much. */
const CALL_BYTES = 32 * KIB;

/**
 * Gives a call its place among its owner's. One that is part of a burst waits for a turn, if others are calling or their
 * connections may be behind its own.
 */
export function joinShare({ ticket, api, incoming, began }: Call, owner: string): Promise<void> | undefined {
  ticket.join(api.name, owner);
  const { share } = ticket;
  const unanswered = share.held.calls - share.answered;
  // Streams are answered at once, and so count too where somebody's connection may be behind theirs.
  ticket.isInBurst =
    incoming.isFirstOnConnection === true &&
    share.held.calls > CALM_CALLS.onNew &&
    (unanswered > CALM_CALLS.onNew || share.hasCompany(began));
  if (ticket.isInBurst) return ticket.pace();
  // Callers who are not known yet are everybody, and must not all wait in one line for one of them.
  const isFlood = unanswered > CALM_CALLS.onOpen && owner !== UNKNOWN;
  return isFlood && share.hasCompany(began) ? ticket.pace(CALL_BYTES) : undefined;
}

import type { RequestRow } from "../../db/tables/index.ts";
import type { Difference, Outcome } from "../../db/vocabulary.ts";
import type { Route } from "../base/config/route.ts";
import type { Incoming } from "../base/http/message.ts";
import type { Target } from "../base/http/paths.ts";
import type { Decision } from "../base/limits/types.ts";
import type { Caller } from "../domain/customers/caller.ts";
import type { Ticket } from "../runtime/load.ts";
import type { HostedApi } from "../runtime/runtime.ts";

/** One request on its way through the pipeline. Each stage adds what it has learnt, and the log row is made of it. */
export interface Call extends Target {
  id: string;
  at: number;
  /** By `performance.now`. */
  began: number;
  incoming: Incoming;
  /** The path and the query are relative to its mount. */
  api: HostedApi;
  ticket: Ticket;
  route: Route | null;
  params: Record<string, string>;
  caller: Caller | null;
  /** The Oncegate API key that the request carried, which must go no further. */
  secret: string | null;
  decision: Decision | null;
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

export function newCall(id: string, at: number, incoming: Incoming, api: HostedApi, { path, search }: Target): Call {
  return {
    id,
    at,
    began: performance.now(),
    incoming,
    api,
    path,
    search,
    ticket: { owner: "", share: null, bytes: 0 },
    route: null,
    params: {},
    caller: null,
    secret: null,
    decision: null,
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

import type { OperationSummary } from "../../../db/queries/idempotency-keys.ts";
import type { Job, RequestRow } from "../../../db/tables/index.ts";
import type { Api } from "../../base/config/api.ts";
import type { LedgerEntry } from "../billing/ledger.ts";

/** A request's log row, or as much of one as the ledger or its operation can supply. */
export type KnownRequest = Pick<RequestRow, "id" | "at" | "outcome" | "route" | "key" | "operationId" | "price"> & {
  [Name in keyof RequestRow]: RequestRow[Name] | null;
};

/** All that an explanation is made from. Everything but `request` is as it stands now. */
export interface Facts {
  request: KnownRequest;
  /** Where the request was found. */
  source: "log" | "ledger" | "operation";
  operation?: OperationSummary;
  job?: Pick<Job, "id" | "status" | "attempts" | "error" | "finishedAt">;
  /** The operation's, which may name another of its requests. */
  charge?: LedgerEntry;
  refund?: LedgerEntry;
  unit: Api["unit"];
  /** How long the API's idempotency keys last. */
  keyTtlMs: number;
  isJobRoute: boolean;
  now: number;
}

/** Each part is whole sentences, and together they read as a reply to the customer. */
export interface Explanation {
  /** A word or three. */
  verdict: string;
  /** What happened and why, with what became of the operation since. */
  cause: string;
  /** Whether it was charged. */
  money: string;
  /** What the customer should do. */
  advice: string;
}

/** A refusal or a failure, before the money is put in words. */
export type Account = Omit<Explanation, "money">;

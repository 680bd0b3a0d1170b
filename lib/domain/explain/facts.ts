import type { OperationSummary } from "../../../db/queries/idempotency-keys.ts";
import type { Job, RequestRow } from "../../../db/tables/index.ts";
import type { Api } from "../../base/config/api.ts";
import type { LedgerEntry } from "../billing/ledger.ts";

/** A request's log row, or as much of one as the ledger or its operation can supply. */
export type KnownRequest = Pick<RequestRow, "id" | "at" | "outcome" | "route" | "key" | "operationId" | "price"> & {
  [Name in keyof RequestRow]: RequestRow[Name] | null;
};

/** What the store still has of an operation. Only its ledger is kept for good. */
export interface Trace {
  operation?: OperationSummary;
  job?: Omit<Job, "result" | "attemptLog">;
  /** Its charge, which may name any one of its requests, and then its refunds. */
  ledger: LedgerEntry[];
}

/** All that an operation's story is made from, as it stands now. */
export interface Facts extends Trace {
  api: Pick<Api, "unit" | "contract" | "routes">;
  /** A customer is told no notes, node names, backend addresses or errors that it was not sent. */
  reader: "operator" | "customer";
  now: number;
  /** The request that the reader asked about, if any. */
  request?: KnownRequest;
}

export interface RequestFacts extends Facts {
  request: KnownRequest;
  /** Where the request was found. */
  source: "log" | "ledger" | "operation";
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

/** An explanation, before the money is put in words. */
export type Account = Omit<Explanation, "money">;

/** Where an operation stands. */
export interface Standing extends Account {
  /** Whether the work was done, which decides what the same request would do under a new idempotency key. */
  work: "done" | "unfinished" | "unknown" | "failed";
}

export const chargeOf = ({ ledger }: Pick<Trace, "ledger">) => ledger.find(({ kind }) => kind === "charge");

/** Every sentence that a customer must not read goes through here. */
export const forOperators = ({ reader }: Facts, sentence: string | false | null | undefined) =>
  reader === "operator" && sentence;

export const isJobRoute = ({ api, request }: Facts) =>
  api.routes.some(({ name, job }) => job && name === request?.route);

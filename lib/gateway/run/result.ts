import type { Readable } from "node:stream";
import { Problem } from "../../base/contracts/problem.ts";
import { hopByHop } from "../../base/http/hop-by-hop.ts";
import { type Answer, type HeaderMap, isSuccess } from "../../base/http/message.ts";
import { isPriced } from "../../domain/pricing/quote.ts";
import { Tally } from "../../domain/pricing/tally.ts";
import type { AbortReason } from "../../runtime/attempt.ts";
import type { Work } from "../work.ts";

/** What a handler or an upstream gave. */
export type Result = Answered | Unanswered;

export interface Answered {
  kind: "answered";
  answer: Answer<Readable>;
  fromUpstream: boolean;
  tally: Tally;
}

/** `failed`: the handler threw. `not_sent`: the work certainly never started. `uncertain`: it may have. */
export interface Unanswered {
  kind: "failed" | "not_sent" | "uncertain";
  problem: Problem;
}

/** For work that may have started, and gave no whole answer. */
export const uncertain = (aborted: AbortReason | null): Unanswered => ({
  kind: "uncertain",
  problem: new Problem(aborted ? "upstream_timeout" : "upstream_failed"),
});

/** Only the gateway can know these. A client would be misled by a backend's own. */
const OURS = /^(oncegate-|(date|idempotent-replay(ed)?|original-request|x-credits-charged|[\w-]*should-retry)$)/;

/** Splits the work's own answer into what is for the caller, and what it reports to us. */
export function answered(
  work: Work,
  { status, headers: given, body }: Answer<Readable>,
  fromUpstream: boolean,
): Answered {
  const isHopByHop = hopByHop(given);
  const ownCors = work.request.api.cors !== undefined;
  const { withheld } = work.request.api.contract.headers;
  const headers: HeaderMap = {};
  for (const name in given) {
    const value = given[name];
    if (value === undefined || isHopByHop(name) || OURS.test(name)) continue;
    if (withheld.length > 0 && withheld.some((start) => name.startsWith(start))) continue;
    if (!(ownCors && name.startsWith("access-control-"))) headers[name] = value;
  }
  const charges = isSuccess(status) && (work.metered !== null || isPriced(work.route));
  const tally = new Tally(given, charges, charges ? work.metered : null);
  return { kind: "answered", answer: { status, headers, body }, fromUpstream, tally };
}

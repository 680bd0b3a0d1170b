import type { HeaderMap } from "../../base/http/message.ts";
import type { Decision, Rule } from "../../base/limits/types.ts";
import type { Quantities } from "../../base/meter/types.ts";
import { counted, taken } from "../../domain/pricing/meter-terms.ts";
import type { Metered } from "../../domain/pricing/tally.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { countersDown, rateLimited } from "../admit/admit.ts";
import type { Call } from "../call.ts";

interface Take {
  rule: Rule;
  amount: number;
  at: number;
  /** Absent where the estimate has nothing that the pool counts. */
  decision?: Decision;
}

/** What a metered call has taken from the pools that count quantities. */
export class PoolTakes {
  readonly #takes: Take[] = [];
  /** The decision of the pool that refused the call, if one did. */
  refusal: Decision | null = null;
  /** The call has started a job, which corrects the pools when it succeeds. */
  forJob = false;
  readonly #metered: Metered;

  constructor(metered: Metered) {
    this.#metered = metered;
  }

  /** Takes the estimate from each pool, or throws the refusal. Whatever was taken before that goes back in `finish`. */
  async take({ counters, clock }: Runtime, call: Call, rules: Rule[]): Promise<void> {
    const { whenDown } = call.api.contract.limits;
    for (const rule of rules) {
      const amount = taken(this.#metered.terms, rule);
      const at = clock.now();
      const decision = amount > 0 ? await counters.admit(rule, at, whenDown, amount) : undefined;
      if (decision === null) throw countersDown();
      if (decision?.refusedBy) {
        this.refusal = decision;
        throw rateLimited(decision, amount);
      }
      this.#takes.push({ rule, amount, at, decision });
    }
  }

  /** Corrects the pools once the call is over, and gives its answer the limit headers of all that it counted in. */
  finish(runtime: Runtime, call: Call, headers: HeaderMap): void {
    const end = () => this.#end(runtime, call.caller?.apiKeyId ?? null);
    if (call.aftermath) void call.aftermath.then(end);
    else end();
    // Where a contract has one set of headers for all pools, the last of these is the one that shows.
    for (const decision of [...this.#takes.map((take) => take.decision), call.decision, this.refusal]) {
      if (decision) Object.assign(headers, call.api.contract.limitHeaders(decision));
    }
  }

  #end(runtime: Runtime, apiKeyId: string | null): void {
    for (const take of this.#takes) {
      const used = this.forJob ? take.amount : correctPool(runtime, take, this.#metered.usage ?? {});
      if (take.decision) take.decision.used += used - take.amount;
      runtime.log.countQuantity({ rule: take.rule, at: take.at, refusedBy: null }, apiKeyId, used);
    }
    if (this.refusal) runtime.log.countQuantity(this.refusal, apiKeyId, 0);
  }
}

/** For a job that has succeeded, perhaps on another node than the one that took its estimate at `at`. */
export function correctJobPools(runtime: Runtime, rules: Rule[], { terms, usage }: Metered, at: number): void {
  if (usage) for (const rule of rules) correctPool(runtime, { rule, amount: taken(terms, rule), at }, usage);
}

/** Counts what was used in the place of what was taken, and returns it. */
function correctPool({ counters, clock }: Runtime, { rule, amount, at }: Take, usage: Quantities): number {
  const used = counted(usage, rule.counts ?? []);
  if (used !== amount) counters.correct(rule, clock.now(), used - amount, at);
  return used;
}

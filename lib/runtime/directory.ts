import type { Customer } from "../../db/tables/index.ts";
import { SteadyClock } from "../base/clock.ts";
import type { Api } from "../base/config/api.ts";
import { Problem } from "../base/contracts/problem.ts";
import { sha256 } from "../base/util/hash.ts";
import { type Clock, SECOND } from "../base/util/time.ts";
import { type Caller, type PlanEdit, planInForce, toCaller, type Via } from "../domain/customers/caller.ts";
import { newCustomer } from "../domain/customers/customers.ts";
import { plansOf } from "../domain/customers/document.ts";
import type { Pause } from "../domain/system/pauses.ts";
import { StoreError } from "../store/protocol.ts";
import type { Store } from "../store/store.ts";
import { CallerCache } from "./caller-cache.ts";
import type { BeforeWaiting, CheckedIdentity } from "./identity.ts";

/** No call is served on knowledge older than this, so a revoked API key stops within a second on every node. */
const MAX_STALE_MS = 900;
const MAX_SKEW_MS = 2 * SECOND;
/** Once the store is known to be down, a call waits only this long to see whether it is back. */
const OUTAGE_WAIT_MS = 250;
/** Time for every node to reconnect after an outage, and to renew or settle what it was running. */
const RECOVERY_MS = 3 * SECOND;

/** What was true at one revision. Each change makes a new one, which takes over the callers that are still right. */
interface Snapshot {
  revision: string | null;
  edits: PlanEdit[];
  callers: CallerCache;
}

/** Who the callers are and what their limits are, cached, and whether this node is fit to serve them. */
export class Directory {
  /** Why this node takes no work, if it does not. */
  unfit: string | null = null;
  pauses: Pause[] = [];
  readonly #store: Store;
  readonly #clock: Clock;
  #snapshot: Snapshot = { revision: null, edits: [], callers: new CallerCache() };
  #checkedAt = Number.NEGATIVE_INFINITY;
  #polling: Promise<void> | undefined;
  #storeIsDown = false;
  #storeBackAt = Number.NEGATIVE_INFINITY;

  constructor(store: Store, clock: Clock) {
    this.#store = store;
    this.#clock = clock;
  }

  /** During an outage nobody can renew a lease, so just after one a lapsed lease does not mean a dead node. */
  get recovering(): boolean {
    return this.#storeIsDown || performance.now() - this.#storeBackAt < RECOVERY_MS;
  }

  /** For an outage that only writes meet, such as a full disk. */
  noteOutage(): void {
    this.#storeBackAt = performance.now();
  }

  /** Asks the store for news, unless that is under way. */
  poll(): Promise<void> {
    this.#polling ??= this.#ask().finally(() => {
      this.#polling = undefined;
    });
    return this.#polling;
  }

  /** After a change made on this node, so that the very next call sees it. */
  async refresh(): Promise<void> {
    await this.#polling?.catch(() => {});
    await this.poll();
  }

  /** Throws if the store is down, or this node's clock is too far from the database's. */
  async assertFit(): Promise<void> {
    if (!this.#isFresh()) await this.#catchUp();
    if (this.unfit) throw new Problem("unavailable", this.unfit);
  }

  async planEdits(): Promise<PlanEdit[]> {
    if (!this.#isFresh()) await this.#catchUp();
    return this.#snapshot.edits;
  }

  /** Undefined for a secret that is no API key of this API. One that is revoked or expired still has its caller. */
  async byApiKey(api: Api, secret: string, beforeWaiting?: BeforeWaiting): Promise<Caller | undefined> {
    if (this.unfit || !this.#isFresh()) await this.assertFit();
    const snapshot = this.#snapshot;
    const hash = sha256(secret);
    const cached = snapshot.callers.get(api, api.name + hash);
    if (cached) return cached;

    await beforeWaiting?.();
    const found = await this.#store.read.findByApiKey({ api: api.name, hash });
    if (!found) return undefined;
    const { id: apiKeyId, scopes, expiresAt, revokedAt, rolledFrom } = found.apiKey;
    const apiKey = { scopes, expiresAt, revokedAt, rolledFrom };
    const caller = await this.callerFor(api, found.customer, { apiKeyId, apiKey, user: null });
    this.#remember(snapshot, api, api.name + hash, caller);
    return caller;
  }

  async byIdentity(api: Api, identity: CheckedIdentity): Promise<Caller> {
    await this.assertFit();
    const snapshot = this.#snapshot;
    const { customer: externalId, plan: namedPlan, user } = identity;
    const cacheKey = JSON.stringify([api.name, externalId, namedPlan]);
    let caller = snapshot.callers.get(api, cacheKey);
    if (!caller) {
      const known = await this.#store.read.findByExternalId({ api: api.name, externalId });
      const current = known && (namedPlan === null || namedPlan === known.namedPlan);
      caller = await this.callerFor(api, current ? known : await this.#ensure(api, identity), {
        apiKeyId: null,
        user: null,
      });
      this.#remember(snapshot, api, cacheKey, caller);
    }
    return user === null ? caller : { ...caller, user };
  }

  async callerFor(api: Api, customer: Customer, via: Via): Promise<Caller> {
    const plan = planInForce(api, customer.plan, await this.planEdits(), customer.overrides);
    // Midway through a deploy, another node may know a plan that this one does not.
    if (!plan) throw new Problem("unavailable", `This node does not know the plan "${customer.plan}" yet.`);
    return toCaller(api, customer, plan, via);
  }

  /** A lookup that began before the last change may have read what that change replaced, so it is not kept. */
  #remember(askedAt: Snapshot, api: Api, credential: string, caller: Caller): void {
    if (askedAt === this.#snapshot) askedAt.callers.set(api, credential, caller);
  }

  async #ensure(api: Api, { customer: externalId, name, plan: namedPlan }: CheckedIdentity): Promise<Customer> {
    const fresh = newCustomer(api, { name: name ?? externalId, namedPlan }, this.#clock.now());
    // The command checks this too. Asking first keeps a closed account's calls away from the writer.
    const closed = await this.#store.read.isClosedAccount({ api: api.name, externalId });
    const customer =
      !closed && (await this.#store.write.ensureCustomer({ ...fresh, externalId, apis: plansOf([api]) }));
    if (!customer) throw new Problem("unauthorized", "This account is closed.");
    await this.refresh();
    return customer;
  }

  #isFresh(): boolean {
    return !this.#storeIsDown && performance.now() - this.#checkedAt < MAX_STALE_MS;
  }

  #catchUp(): Promise<void> {
    if (!this.#storeIsDown) return this.poll();
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(new StoreError("The store does not answer")), OUTAGE_WAIT_MS);
      this.poll()
        .then(resolve, reject)
        .finally(() => clearTimeout(timer));
    });
  }

  async #ask(): Promise<void> {
    const askedAt = performance.now();
    // The machine's own clock, not the replaceable one: it is the machine's that is being checked.
    const before = Date.now();
    const { revision, changed, edits, pauses, time } = await this.#store.read
      .pulse({ known: this.#snapshot.revision })
      .catch((error) => {
        this.#storeIsDown = true;
        throw error;
      });
    if (this.#storeIsDown) this.#storeBackAt = performance.now();
    this.#storeIsDown = false;
    if (edits) {
      const callers = changed ? this.#snapshot.callers : new CallerCache();
      for (const customerId of changed ?? []) callers.forget(customerId);
      this.#snapshot = { revision, edits, callers };
    }
    this.pauses = pauses ?? this.pauses;
    this.#checkedAt = askedAt;

    const behindMs = time === null ? 0 : time - Math.min(Math.max(time, before), Date.now());
    // A clock that has been set to agree with the database's was corrected, and needs no ten minutes to prove it.
    if (this.unfit && Math.abs(behindMs) <= MAX_SKEW_MS && this.#clock instanceof SteadyClock) this.#clock.trust();
    this.unfit =
      Math.abs(behindMs) > MAX_SKEW_MS
        ? `This node's clock is ${(Math.abs(behindMs) / SECOND).toFixed(1)} s ${behindMs > 0 ? "behind" : "ahead of"} ` +
          "the database's, so it takes no work until its time is corrected."
        : null;
  }
}

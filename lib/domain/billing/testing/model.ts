// What the billing guide says that each step must do to one customer. It imports nothing from the product and works
// the other way round: credit is a heap of single units, time is applied as it passes, and months are closed as they end.

export const PLANS = {
  free: { allowance: 6 },
  packs: { grant: 10, lowBalance: 5 },
  team: { billing: "postpaid", allowance: 15, spendLimit: 40 },
  metered: { billing: "postpaid" },
};

const sum = (items, of) => items.reduce((total, item) => total + of(item), 0);
const monthOf = (time) => new Date(time).toISOString().slice(0, 7);

export function nextMonth(time) {
  const date = new Date(time);
  return Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + 1);
}

export class Model {
  /** The balance, leaving out what expires. */
  ordinary = 0;
  /** Each unit of expiring credit: its grant, and the call that has reserved it. */
  units = [];
  grants = new Map();
  /** Open reservations and charges, by the name of their call. */
  open = new Map();
  charges = new Map();
  references = new Map();
  ownLimit = null;
  events = [];
  /** The statement of each month that is over. */
  closed = new Map();

  constructor(plan, now) {
    Object.assign(this, { plan, now });
    this.#startMonth();
    this.ordinary += PLANS[plan].grant ?? 0;
  }

  get balance() {
    return this.ordinary + this.units.length;
  }

  get reserved() {
    return sum([...this.open.values()], (price) => price);
  }

  get limit() {
    return this.ownLimit ?? PLANS[this.plan].spendLimit ?? null;
  }

  /** How much expires at each time. */
  get expiring() {
    const byTime = {};
    for (const { grant } of this.units) byTime[grant.expiresAt] = (byTime[grant.expiresAt] ?? 0) + 1;
    return byTime;
  }

  get statement() {
    const { charged, refunded, uncovered, reversed } = this.month;
    return { charged, refunded, amount_due: Math.max(0, Math.min(uncovered + reversed - refunded, -this.ordinary)) };
  }

  passTo(time) {
    while (nextMonth(this.now) <= time) {
      this.closed.set(monthOf(this.now), this.statement);
      this.now = nextMonth(this.now);
      this.#startMonth();
    }
    this.now = time;
    this.#expire();
  }

  setPlan(plan) {
    this.plan = plan;
    this.#grantAllowance();
  }

  reserve(name, price) {
    if (PLANS[this.plan].billing !== "postpaid" && price > this.balance - this.reserved) return "insufficient_credits";
    if (this.limit !== null && this.month.charged + this.reserved + price > this.limit) return "spend_limit_reached";
    this.open.set(name, price);
    for (const unit of this.#free(price)) unit.heldBy = name;
    return "reserved";
  }

  /** An amount of 0 is a release. */
  end(name, amount) {
    const { balance, month } = this;
    const spent = month.charged;
    this.open.delete(name);
    for (const unit of this.units) if (unit.heldBy === name) unit.heldBy = null;
    month.uncovered += this.#spend(amount);
    month.charged += amount;
    this.#expire();
    if (amount === 0) return;

    this.charges.set(name, amount);
    const low = PLANS[this.plan].lowBalance;
    if (balance >= low && this.balance < low) this.events.push("balance.low");
    const near = 0.8 * (this.limit ?? Number.POSITIVE_INFINITY);
    if (spent < near && month.charged >= near) this.events.push("limit.near");
  }

  grant(name, amount, expiresAt, reference = null) {
    return this.#once("grant", reference, { amount }, () => {
      if (expiresAt !== null && expiresAt <= this.now) return "refused";
      const grant = { amount, expiresAt, month: monthOf(this.now), expired: 0, reversed: false };
      this.grants.set(name, grant);
      if (expiresAt === null) this.ordinary += amount;
      else this.units.push(...Array.from({ length: amount }, () => ({ grant, heldBy: null })));
      return amount;
    });
  }

  debit(amount, reference) {
    return this.#once("debit", reference, { amount }, () => {
      if (amount > this.balance - this.reserved) return "refused";
      this.#spend(amount);
      return amount;
    });
  }

  refund(name, amount, reference) {
    return this.#once("refund", reference, { name, amount }, () => {
      const left = this.charges.get(name);
      const refunded = amount ?? left;
      if (refunded === 0 || refunded > left) return "refused";
      this.charges.set(name, left - refunded);
      this.ordinary += refunded;
      this.month.refunded += refunded;
      return refunded;
    });
  }

  reverse(name) {
    const grant = this.grants.get(name);
    if (grant.reversed) return "refused";
    grant.reversed = true;
    const unspent = this.units.filter((unit) => unit.grant === grant);
    const spent = grant.amount - grant.expired - unspent.length;
    this.#remove(unspent);
    this.ordinary -= spent;
    if (grant.expiresAt !== null || grant.month < monthOf(this.now)) this.month.reversed += spent;
    return grant.amount - grant.expired;
  }

  #once(call, reference, { name, amount }, make) {
    const first = this.references.get(`${call} ${reference}`);
    if (first) return first.name === name && first.amount === (amount ?? first.amount) ? "repeated" : "refused";
    const made = make();
    if (reference && made !== "refused") this.references.set(`${call} ${reference}`, { name, amount: made });
    return made;
  }

  #startMonth() {
    this.month = { charged: 0, uncovered: 0, refunded: 0, reversed: 0, allowed: 0 };
    this.#grantAllowance();
  }

  #grantAllowance() {
    const more = (PLANS[this.plan].allowance ?? 0) - this.month.allowed;
    if (more <= 0) return;
    this.month.allowed += more;
    this.grant("allowance", more, nextMonth(this.now));
  }

  #free(count) {
    const free = this.units.filter(({ heldBy }) => heldBy === null);
    return free.sort((a, b) => a.grant.expiresAt - b.grant.expiresAt).slice(0, count);
  }

  /** Returns what expiring credit did not pay. */
  #spend(amount) {
    const paid = this.#free(amount);
    this.#remove(paid);
    this.ordinary -= amount - paid.length;
    return amount - paid.length;
  }

  #expire() {
    const over = this.units.filter(({ grant, heldBy }) => heldBy === null && grant.expiresAt <= this.now);
    for (const { grant } of over) grant.expired++;
    this.#remove(over);
  }

  #remove(units) {
    this.units = this.units.filter((unit) => !units.includes(unit));
  }
}

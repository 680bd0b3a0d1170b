// What the promises say that each step must do. It imports nothing from the product, and knows no fence, hash or
// table: an attempt is current if its operation still points at it, and a balance is what its entries add up to.
import {
  BACKOFF,
  CONCURRENCY,
  ESTIMATE,
  GRANT,
  getsAnswer,
  JOB_KEEP,
  LEASE,
  MAX_QUEUED,
  onceOf,
  PREPAID,
  priceOf,
  REPORTS,
  RETENTION,
  ROUTES,
  rateOf,
  requestOf,
  SEATS,
  TIMEOUT,
  TTL,
  UNCLAIMED,
} from "./terms.ts";

const sum = (items, of) => items.reduce((total, item) => total + of(item), 0);
const isOpen = (op) => op.state === "running" || op.job?.status === "queued" || op.job?.status === "running";
const keepsOnce = (op) => op.once && (op.state === "running" || op.state === "held" || op.answer?.status === 201);

export class Model {
  now = 0;
  ops = [];
  /** For each customer: the ledger, the tenths carried, the seats in use, and the attempts whose record committed. */
  books = PREPAID.map(() => ({
    ledger: [{ kind: "grant", amount: GRANT, op: null }],
    carried: 0,
    seats: 0,
    records: [],
  }));
  logged = [];

  find = (id) => this.ops.find((op) => op.id === id);

  account(customer) {
    const holds = this.ops.flatMap((op) => (op.customer === customer && op.hold) || []);
    return {
      balance: sum(this.books[customer].ledger, ({ amount }) => amount),
      reserved: sum(holds, ({ price }) => price),
      fraction: `${this.books[customer].carried / 10}`,
      seats: this.books[customer].seats,
      reservedSeats: sum(holds, ({ seats }) => seats),
    };
  }

  call(call) {
    const { customer, key } = call;
    const once = onceOf(call);
    const own = this.ops.filter((op) => op.customer === customer);
    const same = (op) => op.request === requestOf(call);
    const mayRerun = (op) => same(op) && (op.state === "retryable" || (op.state === "released" && op.unsure));

    const isLive = (op) => op.expiresAt > this.now || isOpen(op) || (op.state === "held" && same(op));
    // A hold that another request has pushed off its key is there for the same request alone.
    let aside = own.find((op) => key !== null && op.key === key && op.aside && same(op));
    if (aside && !(isLive(aside) && (aside.state !== "released" || aside.unsure)))
      [aside.key, aside] = [null, undefined];
    const bound = aside ?? own.find((op) => key !== null && op.key === key && !op.aside);
    if (bound) this.#age(bound);
    const live = bound && isLive(bound);
    if (live && bound.state !== "released" && !mayRerun(bound)) {
      return same(bound) ? this.#answer(bound) : { refused: "idempotency_key_reused" };
    }
    const twin = own.find((op) => once !== null && op.once === once);
    if (twin) this.#age(twin);
    if (twin && keepsOnce(twin)) return this.#answer(twin);

    const first = call.retryCount > 0 ? this.#takeOver(own.filter((op) => op.unanswered && same(op))) : undefined;
    if (first && !mayRerun(first)) return this.#answer(first);

    const { seats, job } = ROUTES[call.route];
    const running = own.filter(({ state }) => state === "running").length;
    if (!job && running >= CONCURRENCY[customer]) return { refused: "too_many_running" };
    if (job && own.filter((op) => op.job && isOpen(op)).length >= MAX_QUEUED) return { refused: "queue_full" };
    const refused = this.#shortfall(customer, { price: priceOf(call), seats });
    if (refused) return { refused };
    return this.#start(
      call,
      [live && bound, twin, first].find((op) => op && mayRerun(op)),
      bound,
      twin,
    );
  }

  /** What a retry without a key finds. If that gives it no answer, it leaves at once. */
  #takeOver(unanswered) {
    const isUnclaimed = ({ leftAt, expiresAt }) => leftAt > this.now - UNCLAIMED && expiresAt > this.now;
    const op = unanswered.find(isUnclaimed) ?? unanswered.find(({ state }) => state === "running");
    if (!op) return undefined;
    const wasUnclaimed = isUnclaimed(op);
    this.#age(op);
    if (!wasUnclaimed) return op.state === "running" ? op : this.#takeOver(unanswered.filter((op) => op.unanswered));
    if (op.state === "completed") op.unanswered = false;
    if (op.state === "running" || op.state === "held") op.leftAt = this.now;
    return op;
  }

  /** False if there is nothing to leave: the attempt has a key, or has ended. */
  hangUp({ op: id, name }) {
    const op = this.find(id);
    if (!op?.unanswered || op.claimedBy !== name || op.state !== "running" || op.leftAt !== undefined) return false;
    op.leftAt = this.now;
    return true;
  }

  /** Under the standard contract. */
  settle({ op: id, name, call, hungUp }, ending) {
    const op = this.find(id);
    if (op?.current !== name) return "stale";
    if (!this.logged.includes(name)) this.logged.push(name);
    if (getsAnswer({ call, hungUp }, ending)) Object.assign(op, { unanswered: false, ifUnsure: "released" });
    if (ending === "cut_by_backend" && op.ifUnsure === "retryable") this.#end(op, "retryable", true);
    else if (REPORTS[ending]) {
      const charged = this.#charge(op, REPORTS[ending], name);
      this.#end(op, "completed", false, { status: 201, body: ending.startsWith("cut") ? null : name });
      return charged;
    } else if (ending === "refusal") this.#end(op, "released", false);
    else if (ending === "not_sent") this.#end(op, "released", op.unsure);
    else if (ending === "dropped") this.#end(op, op.ifUnsure, true);
    else if (op.ifUnsure !== "held") this.#end(op, op.ifUnsure, false);
    else if (op.once) this.#end(op, "held", true);
    else this.#end(op, "completed", false, { status: 500, body: name });
    return 0;
  }

  renew({ op: id, name }) {
    const op = this.find(id);
    if (op?.current !== name) return false;
    if (op.leaseUntil !== null) op.leaseUntil = this.now + LEASE;
    return true;
  }

  /** The claim's acknowledgement was lost, so its work never started. */
  abandon({ op: id, name, call }) {
    const op = this.find(id);
    // A rerun that its key does not lead to is left to its lease.
    if (op?.claimedBy !== name || (op.aside && op.id !== `op_${name}`)) return;
    if (op.job) {
      if (call.key === null && op.job.status === "queued") this.#finishJob(op, "cancelled");
    } else if (op.state !== "completed") this.#end(op, op.runs > 1 ? "retryable" : "released", op.runs > 1);
    else if (call.key === null) this.refund(id);
  }

  sweep() {
    for (const op of this.ops) {
      if (op.job?.status === "running" && op.leaseUntil <= this.now) this.#failJob(op, false);
      this.#age(op);
      if (op.state === "held" && !op.hold) op.heldUntil = op.createdAt + RETENTION;
    }
    const keepUntil = (op) =>
      op.job ? Math.max(op.job.keepUntil, op.expiresAt) : op.purged ? 0 : Math.max(op.expiresAt, op.heldUntil);
    this.ops = this.ops.filter((op) => isOpen(op) || keepsOnce(op) || keepUntil(op) > this.now);
  }

  purge(id) {
    const op = this.find(id);
    if (!op) return "gone";
    this.#age(op);
    if (op.hold || op.state === "held") return false;
    Object.assign(op, { key: null, once: null, purged: true });
    return true;
  }

  resolve(id, as) {
    const op = this.find(id);
    if (!op) return "gone";
    this.#age(op);
    if (op.state !== "held") return false;
    Object.assign(op, { expiresAt: this.now + TTL, heldUntil: 0 });
    if (as === "charged") this.#charge(op, { charge: null, used: ESTIMATE });
    if (as === "retryable") this.#end(op, "retryable", true);
    else this.#end(op, "completed", false, { status: 201, body: "resolved" });
    return true;
  }

  /** One ask at a time. A new attempt starts afresh. */
  beginAsk(id, name) {
    const op = this.find(id);
    if (op?.state === "held") this.#age(op);
    if (op?.state !== "held") return "not_held";
    if (op.ask?.runs === op.runs && op.ask.at + LEASE > this.now) return "not_now";
    const isFinal = this.now >= (op.runs === 1 ? op.createdAt : op.endedAt) + 2 * TIMEOUT;
    op.ask = { name, at: this.now, runs: op.runs, isFinal, reserves: Boolean(op.hold) };
    return "asking";
  }

  /** What `recover` says counts only if nothing has happened to the operation since it was asked. */
  settleAsk({ op: id, name }, said) {
    const op = this.find(id);
    const { ask } = op ?? {};
    if (ask?.name !== name || ask.runs !== op.runs || op.state !== "held" || ask.reserves !== Boolean(op.hold))
      return "stale";
    op.ask = undefined;
    if (said === "unknown" || (said === "not_run" && !ask.isFinal)) return "still held";
    Object.assign(op, { expiresAt: this.now + TTL, heldUntil: 0 });
    if (said === "not_run") this.#end(op, "retryable", true);
    else {
      this.#charge(op, REPORTS[said], name);
      this.#end(op, "completed", false, { status: 201, body: name });
    }
    return op.state;
  }

  refund(id) {
    const ledger = this.books.find(({ ledger }) => ledger.some(({ op }) => op === id))?.ledger ?? [];
    const [charge, refund] = ledger.filter(({ op }) => op === id);
    if (!charge?.amount || refund) return charge ? "already_refunded" : "not_charged";
    ledger.push({ kind: "refund", amount: -charge.amount, op: id });
    return -charge.amount;
  }

  startJob(id, name) {
    const op = this.find(id);
    if (op?.job?.status !== "queued" || op.job.runAt > this.now) return false;
    Object.assign(op, { current: name, leaseUntil: this.now + LEASE });
    Object.assign(op.job, { status: "running", attempts: op.job.attempts + 1 });
    return true;
  }

  settleJob({ op: id, name }, ending) {
    const op = this.find(id);
    if (op?.current !== name) return "stale";
    if (REPORTS[ending]) {
      const charged = this.#charge(op, REPORTS[ending], name);
      this.#finishJob(op, "completed");
      return charged;
    }
    if (ending === "not_sent") {
      op.job.attempts--;
      this.#queueJob(op, 0);
    } else this.#failJob(op, ending === "refusal");
    return 0;
  }

  /** Only its owner may, and only before it has started. */
  cancelJob(id, customer) {
    const op = this.find(id);
    if (!op?.job || op.customer !== customer) return undefined;
    if (op.job.status === "queued" && op.job.attempts === 0) this.#finishJob(op, "cancelled");
    return op.job.status;
  }

  reviveJob(id) {
    const op = this.find(id);
    if (op?.job?.status !== "failed") return "not_failed";
    const hold = { price: 0, seats: ROUTES.report.seats };
    const refused = this.#shortfall(op.customer, hold);
    if (refused) return refused;
    Object.assign(op, { hold, price: 0, rate: op.rate && 0 });
    op.job.backoff = [];
    this.#queueJob(op, 0);
    return "queued";
  }

  #start(call, earlier, bound, twin) {
    const { customer, key, name } = call;
    const { metered, seats, retrySafe, job } = ROUTES[call.route];
    const price = priceOf(call);
    const keyless = call.retryCount !== undefined;
    const once = onceOf(call);
    const goesOn = earlier?.state === "retryable" && earlier === bound && earlier.expiresAt > this.now;
    const op = earlier ?? {
      id: `op_${name}`,
      customer,
      request: requestOf(call),
      key: null,
      runs: 0,
      createdAt: this.now,
    };
    if (bound && bound !== op)
      Object.assign(bound, bound.state === "held" && !bound.once ? { aside: true } : { key: null });
    if (bound !== op) op.aside = false;
    if (twin) twin.once = null;
    if (!earlier) this.ops.push(op);
    Object.assign(op, { key: key ?? op.key, once, state: "running", answer: null, hold: { price, seats } });
    Object.assign(op, { claimedBy: name, current: name, leaseUntil: this.now + LEASE, runs: op.runs + 1 });
    op.heldUntil = 0;
    Object.assign(op, { price, rate: metered && rateOf(call), keyless, unanswered: keyless, leftAt: undefined });
    op.unsure = earlier !== undefined;
    op.ifUnsure = key === null && !once && !keyless ? "released" : retrySafe ? "retryable" : "held";
    if (!goesOn) op.expiresAt = this.now + TTL;
    if (job) {
      Object.assign(op, { state: "completed", answer: { status: 202, body: name } });
      op.job = { attempts: 0, backoff: BACKOFF };
      this.#queueJob(op, 0);
    }
    return { granted: op.id, attempt: op.runs };
  }

  #answer({ state, answer }) {
    if (state === "completed") return answer.body === null ? { refused: "result_not_stored" } : { replayed: answer };
    return { refused: state === "held" ? "outcome_unknown" : "request_in_progress" };
  }

  #shortfall(customer, { price, seats }) {
    const account = this.account(customer);
    if (PREPAID[customer] && price > account.balance - account.reserved) return "insufficient_credits";
    return seats > 0 && account.seats + account.reservedSeats + seats > SEATS ? "quota_exceeded" : null;
  }

  #charge(op, { charge, used }, record) {
    const book = this.books[op.customer];
    const isMetered = op.rate !== undefined;
    const tenths = isMetered ? used * op.rate : 10 * Math.min(charge ?? op.price, op.price);
    const due = Math.floor((book.carried + tenths) / 10);
    const { balance, reserved } = this.account(op.customer);
    const free = PREPAID[op.customer] ? balance - reserved : Infinity;
    const amount = op.hold ? Math.min(due, op.hold.price + free) : 0;
    book.carried = (book.carried + tenths) % 10;
    if (tenths > 0 || isMetered) {
      book.ledger.push({ kind: "charge", amount: 0 - amount, op: op.id, uncollected: due - amount || undefined });
    }
    if (record) book.records.push(record);
    book.seats += op.hold?.seats ?? 0;
    return amount;
  }

  #end(op, state, unsure, answer = null) {
    Object.assign(op, { state, unsure, answer, leaseUntil: null }, state !== "held" && { hold: null, current: null });
    op.endedAt = this.now;
    if (!op.unanswered) return;
    if (state === "released" && !unsure) op.unanswered = false;
    else if (op.leftAt === undefined || unsure) op.leftAt = this.now;
    if (state === "held") op.expiresAt = this.now + UNCLAIMED;
  }

  #age(op) {
    if (op.state === "running" && op.leaseUntil <= this.now) this.#end(op, op.ifUnsure, true);
    if (op.state !== "held" || op.once || op.expiresAt > this.now) return;
    if (op.keyless) this.#end(op, "released", true);
    else Object.assign(op, { hold: null, current: null });
  }

  #queueJob(op, wait) {
    Object.assign(op, { current: null, leaseUntil: null });
    Object.assign(op.job, { status: "queued", runAt: this.now + wait });
  }

  #failJob(op, final) {
    const wait = final ? undefined : op.job.backoff[op.job.attempts - 1];
    if (wait === undefined) this.#finishJob(op, "failed");
    else this.#queueJob(op, wait);
  }

  #finishJob(op, status) {
    Object.assign(op, { hold: null, current: null, leaseUntil: null });
    Object.assign(op.job, { status, keepUntil: this.now + JOB_KEEP });
  }
}

import { Problem } from "../base/contracts/problem.ts";
import { KIB, MIB } from "../base/util/units.ts";

/** What a node holds at once. One customer gets a share of it, so that its flood leaves the others served. */
export const CAPACITY = {
  node: { calls: 4000, bytes: 192 * MIB },
  customer: { calls: 1500, bytes: 112 * MIB },
};

/** Bodies up to this size are bounded by the number of calls alone, so that large ones cannot crowd them out. */
export const SMALL_BODY_BYTES = 32 * KIB;

export interface Share {
  calls: number;
  bytes: number;
}

/** One call's part of the load. */
export interface Ticket {
  owner: string;
  share: Share | null;
  bytes: number;
}

export const newTicket = (): Ticket => ({ owner: "", share: null, bytes: 0 });

const overloaded = (what: string) => new Problem("unavailable", `Too many ${what} are in flight. Retry shortly.`);

/** Counts the calls and body bytes in flight, and refuses what would not fit. */
export class Load {
  readonly total: Share = { calls: 0, bytes: 0 };
  /** Calls since the node started. */
  entered = 0;
  readonly #shares = new Map<string, Share>();

  /** Every call that enters must leave, even if this refuses it. */
  enter(): void {
    this.entered++;
    if (++this.total.calls > CAPACITY.node.calls) throw overloaded("calls");
  }

  /** Once the caller is known. All callers of public routes count as one. */
  assign(ticket: Ticket, owner: string): void {
    const share = this.#shares.get(owner) ?? { calls: 0, bytes: 0 };
    if (share.calls >= CAPACITY.customer.calls) throw overloaded("of this account's calls");
    if (share.calls++ === 0) this.#shares.set(owner, share);
    ticket.owner = owner;
    ticket.share = share;
  }

  /** A body that is alone is always let in, so that `maxBody` means what it says. */
  reserve(ticket: Ticket, bytes: number): void {
    const over = (held: number, limit: number) => held > ticket.bytes && held + bytes > limit;
    const large = ticket.bytes + bytes > SMALL_BODY_BYTES;
    if (
      large &&
      (over(this.total.bytes, CAPACITY.node.bytes) || over(ticket.share?.bytes ?? 0, CAPACITY.customer.bytes))
    ) {
      throw overloaded("large bodies");
    }
    this.hold(ticket, bytes);
  }

  /** For an answer: too late to refuse, but it leaves less room for new work. */
  hold(ticket: Ticket, bytes: number): void {
    ticket.bytes += bytes;
    this.total.bytes += bytes;
    if (ticket.share) ticket.share.bytes += bytes;
  }

  leave(ticket: Ticket): void {
    this.hold(ticket, -ticket.bytes);
    this.total.calls--;
    if (ticket.share && --ticket.share.calls === 0) this.#shares.delete(ticket.owner);
  }
}

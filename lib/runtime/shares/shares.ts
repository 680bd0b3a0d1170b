import { Problem } from "../../base/contracts/problem.ts";
import { formatSize } from "../../base/util/units.ts";
import { type Memory, PUBLIC, QUEUED_JOBS, type Resource, UNKNOWN } from "./resources.ts";
import { Share } from "./share.ts";
import { BodyTurns, RequestTurns } from "./turns.ts";
import { Usage } from "./usage.ts";

/** A call that is waiting for memory. */
export interface Waiter {
  share: Share;
  memory: Memory;
  /** Takes the memory and stops waiting, if there is room now. */
  retry(): void;
}

const WHAT: Record<Resource, string> = {
  calls: "calls in flight",
  request_memory: "memory for request bodies",
  answer_memory: "memory for answers",
};
const WHOSE = {
  api: "This API has",
  customer: "This account has",
  [UNKNOWN]: "Callers whose credentials are still being checked have",
  [PUBLIC]: "Callers of public routes have",
};

/** Who holds what of this node. Calls take and give back through their `Ticket`. */
export class Shares {
  readonly node = new Share("", null);
  readonly usage = new Usage();
  readonly waiters = new Set<Waiter>();
  readonly requestTurns = new RequestTurns(this.usage);
  readonly bodyTurns = new BodyTurns(this.usage);
  /** Calls since the node started. */
  entered = 0;
  /** Calls that have entered and not left, those that are being refused too. */
  inFlight = 0;

  /** After memory has been given back. Whoever holds least goes first, and its calls in the order that they came. */
  wake(): void {
    const held = ({ share, memory }: Waiter) => share.held[memory];
    for (const waiter of [...this.waiters].sort((a, b) => held(a) - held(b))) waiter.retry();
  }

  /** The error for an owner that is at its share. It blames the API if the owner holds only a small part of that. */
  refuse(share: Share, resource: Resource): Problem {
    this.usage.countRefusal(share, resource);
    const isMinor = share.held[resource] < (share.parent?.held[resource] ?? 0) / 10;
    const whose = isMinor ? "api" : share.name === UNKNOWN || share.name === PUBLIC ? share.name : "customer";
    const message = `${WHOSE[whose]} a full share of this node's ${WHAT[resource]}, so nothing ran. Retry shortly.`;
    return new Problem("unavailable", message, { detail: { share: whose, resource } });
  }

  /** The same for a customer whose unfinished jobs fill its share of the store. */
  refuseJob(share: Share, limitBytes: number): Problem {
    this.usage.countRefusal(share, QUEUED_JOBS);
    const message = `This account's unfinished jobs fill its share of ${formatSize(limitBytes)}, so no job was started. Retry when some have ended.`;
    return new Problem("unavailable", message, { detail: { share: "customer", resource: QUEUED_JOBS } });
  }
}

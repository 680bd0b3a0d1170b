import type { Thread } from "./resources.ts";
import type { Share } from "./share.ts";

/**
 * The steps that wait for one thread. Next is the API that has had the least of its time, and in it the customer that
 * has. An owner that was not waiting starts level with the one that was served last, so that idleness saves up nothing.
 */
export class Line<Step> {
  readonly #thread: Thread;
  readonly #isPassedOver: (share: Share) => boolean;
  readonly #steps = new Map<Share, Step[]>();

  constructor(thread: Thread, isPassedOver: (share: Share) => boolean = () => false) {
    this.#thread = thread;
    this.#isPassedOver = isPassedOver;
  }

  /** `first`: it goes ahead of its owner's other steps. */
  add(share: Share, step: Step, first = false): void {
    for (let owner = share; owner.parent; owner = owner.parent) {
      const turns = owner.turns[this.#thread];
      turns.used = Math.max(turns.used, owner.parent.turns[this.#thread].served);
    }
    const steps = this.#steps.get(share);
    if (!steps) this.#steps.set(share, [step]);
    else if (first) steps.unshift(step);
    else steps.push(step);
  }

  /** The owner whose step would be taken now. */
  get next(): Share | undefined {
    let share: Share | undefined;
    for (const other of this.#steps.keys()) {
      if (this.#isPassedOver(other)) continue;
      const [its, best] = other.parent === share?.parent ? [other, share] : [other.parent, share?.parent];
      if (!share || this.#used(its) < this.#used(best)) share = other;
    }
    return share;
  }

  take(share: Share): Step {
    const steps = this.#steps.get(share) as Step[];
    if (steps.length === 1) this.#steps.delete(share);
    for (let owner = share; owner.parent; owner = owner.parent)
      owner.parent.turns[this.#thread].served = this.#used(owner);
    return steps.shift() as Step;
  }

  charge(share: Share, ms: number): void {
    for (let owner = share; owner.parent; owner = owner.parent) owner.turns[this.#thread].used += ms;
  }

  #used(share: Share | null | undefined): number {
    return share?.turns[this.#thread].used ?? 0;
  }
}

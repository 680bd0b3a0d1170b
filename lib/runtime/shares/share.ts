import { SECOND } from "../../base/util/time.ts";
import { API_PART, CUSTOMER_PART, type Memory, RESOURCES, type Resource, type Thread, UNKNOWN } from "./resources.ts";

const COMPANY_MS = SECOND;

/** What one owner holds now. The node's share holds its APIs', and an API's holds its customers'. */
export class Share {
  readonly name: string;
  readonly parent: Share | null;
  readonly held: Record<Resource, number> = { calls: 0, request_memory: 0, answer_memory: 0 };
  /** Calls and jobs' attempts. A customer's share is forgotten when it has none. */
  members = 0;
  /** Of the calls, those whose answers have begun. */
  answered = 0;
  /** Of the members, those that are waiting for memory. */
  waiting = 0;
  /** How often its number of calls has changed, counted on from the node's number at its start. */
  #moves: number;
  #movesOfOthers = 0;
  #companyUntil = 0;
  #key: string | undefined;
  #children: Map<string, Share> | undefined;
  #large: Record<Memory, Set<object>> | undefined;
  #turns: Record<Thread, { used: number; served: number }> | undefined;
  #answerSizes: Map<string, number> | undefined;

  constructor(name: string, parent: Share | null) {
    this.name = name;
    this.parent = parent;
    this.#moves = parent?.parent ? parent.parent.#moves : 0;
  }

  /** The same for all the shares that one owner has, one after another. */
  get key(): string {
    this.#key ??= `${this.parent?.name} ${this.name}`;
    return this.#key;
  }

  get children(): Map<string, Share> {
    this.#children ??= new Map();
    return this.#children;
  }

  /** The members that hold more than a little of each memory, oldest first. */
  get large(): Record<Memory, Set<object>> {
    this.#large ??= { request_memory: new Set(), answer_memory: new Set() };
    return this.#large;
  }

  /** For each thread, in milliseconds: the time that this owner has had, and that of the child which it served last. */
  get turns(): Record<Thread, { used: number; served: number }> {
    this.#turns ??= { request_thread: { used: 0, served: 0 }, body_thread: { used: 0, served: 0 } };
    return this.#turns;
  }

  /** By route: the size of the last answer that a handler made for this owner, if it was large. */
  expectedAnswer(route: string): number {
    return this.#answerSizes?.get(route) ?? 0;
  }

  expectAnswer(route: string, bytes: number): void {
    if (bytes > 0) this.#answerSizes ??= new Map();
    this.#answerSizes?.set(route, bytes);
  }

  child(name: string): Share {
    let child = this.children.get(name);
    if (!child) {
      child = new Share(name, this);
      this.children.set(name, child);
    }
    return child;
  }

  add(resource: Resource, amount: number): void {
    // A caller who is not known yet may be anybody, and so is nobody's company.
    const isMove = resource === "calls" && this.name !== UNKNOWN;
    for (let share: Share | null = this; share; share = share.parent) {
      share.held[resource] += amount;
      if (isMove) share.#moves++;
    }
  }

  /** For a customer: whether a call of any other has begun or ended lately. */
  hasCompany(now: number): boolean {
    const node = this.parent?.parent;
    const others = node ? node.#moves - this.#moves : 0;
    if (others !== this.#movesOfOthers) this.#companyUntil = now + COMPANY_MS;
    this.#movesOfOthers = others;
    return now < this.#companyUntil;
  }

  /**
   * The most that it may hold while the others hold what they do. It is always less than what they leave, so whoever
   * comes next finds room, and those who all want more end up with the same.
   */
  limit(resource: Resource): number {
    const { parent } = this;
    if (!parent) return RESOURCES[resource].capacity;
    const whole = parent.limit(resource);
    const left = whole - (parent.held[resource] - this.held[resource]);
    // An API's customers can each have their floor, and so take it past its part. That must not cost another API its own.
    return parent.parent ? CUSTOMER_PART * left : API_PART * Math.max(left, (1 - API_PART) * whole);
  }

  fits(resource: Resource, amount: number): boolean {
    const wanted = this.held[resource] + amount;
    return wanted <= RESOURCES[resource].floor || wanted <= this.limit(resource);
  }
}

import { KIB, MIB } from "../../base/util/units.ts";

/**
 * What a node can hold at once. Each customer can count on its `floor`, however full the node is. Requests and answers
 * have memory of their own, so that calls which hold a body never wait for each other to make room for their answers.
 */
export const RESOURCES = {
  calls: { capacity: 4000, floor: 4 },
  request_memory: { capacity: 160 * MIB, floor: MIB },
  answer_memory: { capacity: 128 * MIB, floor: MIB },
};

export type Resource = keyof typeof RESOURCES;
export const RESOURCE_NAMES = Object.keys(RESOURCES) as Resource[];
export type Memory = Exclude<Resource, "calls">;
export const MEMORIES: Memory[] = ["request_memory", "answer_memory"];

/** A share of the store and not of a node, so `lib/domain/jobs/budget.ts` keeps its sums. */
export const QUEUED_JOBS = "queued_jobs";
export type Refusable = Resource | typeof QUEUED_JOBS;

/** What is shared by taking turns. */
export const THREADS = ["request_thread", "body_thread"] as const;
export type Thread = (typeof THREADS)[number];

/** A call may always hold this much of each memory, so that large bodies cannot crowd out small ones. */
export const SMALL_BYTES = 64 * KIB;

/** An API may hold this part of what the other APIs leave, and a customer its part of what its API's others leave. */
export const API_PART = 0.9;
export const CUSTOMER_PART = 0.8;

/** The owners that are not customers. Each API has both. */
export const UNKNOWN = "unknown";
export const PUBLIC = "public";

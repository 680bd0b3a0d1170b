import type { OpsOutput } from "@/components/ops";

/** What a request's page and an idempotency key's both know of their operation. */
export type OperationFile = Pick<
  OpsOutput<"GET /idempotency-keys/:id">,
  "timeline" | "timeline_has_earlier" | "ledger" | "job" | "stored_request" | "stored_answer"
>;

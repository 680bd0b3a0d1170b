import { z } from "zod";
import type { OperationSummary } from "../../../db/queries/idempotency-keys.ts";
import { JOB_STATUSES, LEDGER_KINDS, OPERATION_STATES } from "../../../db/vocabulary.ts";
import { timestamp } from "../../base/fields.ts";
import { iso, isoOrNull } from "../../base/util/time.ts";
import type { LedgerEntry } from "../billing/ledger.ts";
import { type Owned, owner, ownerOf, requestDocument, requestSchema } from "../log/document.ts";
import type { OperationFile } from "../log/operation-file.ts";
import { recoveryDocument, recoverySchema } from "../recovery/document.ts";

export const keySchema = z.object({
  id: z.string().describe("The operation's ID."),
  api: z.string(),
  ...owner,
  route: z.string(),
  key: z.string().nullable().describe("Null for an operation that has only a `once` value, or neither."),
  scope_hash: z.string().nullable(),
  once: z.boolean().describe("It has a `once` value."),
  kept_for_good: z.boolean().describe("That value outlasts `expires_at`, since the call succeeded or is held."),
  state: z.enum(OPERATION_STATES),
  status: z.int().nullable().describe("Of the stored answer."),
  attempts: z.int(),
  replays: z.int(),
  conflicts: z.int(),
  reserved: z.int().nullable().describe("The price that is set aside. Null if there is no reservation."),
  job_id: z.string().nullable(),
  first_request_id: z.string(),
  created_at: timestamp,
  ended_at: timestamp.nullable(),
  resolved_at: timestamp.nullable(),
  expires_at: timestamp,
  recovery: recoverySchema,
});

export const keyDocument = (
  operation: Omit<OperationSummary, "hasRequest" | "hasAnswer"> & Owned,
): z.output<typeof keySchema> => ({
  id: operation.id,
  api: operation.api,
  ...ownerOf(operation),
  route: operation.route,
  key: operation.key,
  scope_hash: operation.scopeHash,
  once: operation.onceHash !== null,
  kept_for_good: operation.onceHash !== null && operation.keepUntil === null,
  state: operation.state,
  status: operation.status,
  attempts: operation.attempts,
  replays: operation.replays,
  conflicts: operation.conflicts,
  reserved: operation.reserved,
  job_id: operation.jobId,
  first_request_id: operation.firstRequestId,
  created_at: iso(operation.createdAt),
  ended_at: isoOrNull(operation.endedAt),
  resolved_at: isoOrNull(operation.resolvedAt),
  expires_at: iso(operation.expiresAt),
  recovery: recoveryDocument(operation),
});

const message = {
  headers: z.record(z.string(), z.string()),
  body: z
    .object({
      kind: z.enum(["json", "form", "multipart", "text", "binary"]),
      text: z.string().describe("Values whose names look secret are masked. Empty for a binary body."),
      bytes: z.int(),
      truncated: z.boolean(),
    })
    .nullable(),
  body_omitted: z.boolean().describe("There was a body, but it was too large to keep, or cut."),
};

export const operationLedgerSchema = z.array(
  z.object({
    id: z.string(),
    kind: z.enum(LEDGER_KINDS),
    amount: z.int(),
    request_id: z.string().nullable(),
    note: z.string().nullable(),
    created_at: timestamp,
  }),
);

export const operationLedgerDocument = (ledger: LedgerEntry[]) =>
  ledger.map(({ id, kind, amount, requestId, note, createdAt }) => ({
    id,
    kind,
    amount,
    request_id: requestId,
    note,
    created_at: iso(createdAt),
  }));

/** What a request's document and an idempotency key's both say of their operation. */
export const operationFileShape = {
  timeline: z.array(requestSchema).describe("The operation's latest 100 calls, oldest first."),
  timeline_has_earlier: z.boolean(),
  ledger: operationLedgerSchema,
  job: z
    .object({
      id: z.string(),
      type: z.string(),
      status: z.enum(JOB_STATUSES),
      attempts: z.int(),
      error: z.string().nullable(),
      finished_at: timestamp.nullable(),
    })
    .nullable(),
  stored_request: z.object({ method: z.string(), path: z.string(), ...message }).nullable(),
  stored_answer: z.object({ status: z.int(), ...message }).nullable(),
};

export const operationFileDocument = ({ timeline, ledger, job, ...file }: OperationFile) => ({
  timeline: timeline.calls.map(requestDocument),
  timeline_has_earlier: timeline.hasEarlier,
  ledger: operationLedgerDocument(ledger),
  job: job
    ? {
        id: job.id,
        type: job.type,
        status: job.status,
        attempts: job.attempts,
        error: job.error?.message ?? null,
        finished_at: isoOrNull(job.finishedAt),
      }
    : null,
  stored_request: file.storedRequest,
  stored_answer: file.storedAnswer,
});

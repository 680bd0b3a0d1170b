import { auditMentioning } from "../../../db/queries/audit.ts";
import { findRequests } from "../../../db/queries/requests.ts";
import type { Queries } from "../../../db/session.ts";
import { OUTCOMES } from "../../../db/vocabulary.ts";
import { when } from "../explain/words.ts";
import { auditHit, type Hit, lookUpId, MAX_MATCHES } from "./lookups.ts";

const ERROR_MESSAGE = /\\*["“](?:message|error|detail)\\*["”]\s*:\s*\\*["“]((?:[^"”\\]|\\[^"]){8,})/i;
/** Of each outcome, how many of the latest calls are compared with a pasted error. */
const ERRORS_COMPARED = 500;

/** The start of the message in a pasted error body, however it was quoted, escaped or wrapped on its way. */
export const pastedMessage = (text: string) => ERROR_MESSAGE.exec(text)?.[1];

const lettersOf = (text: string) => text.replace(/\\+[nrt]|[^\p{L}\p{N}]/gu, "");

/** The latest requests that were refused or failed with this message: for an error whose body has no request ID. */
export async function requestsWithMessage(q: Queries, message: string): Promise<Hit[]> {
  const wanted = lettersOf(message);
  const scan = { limit: ERRORS_COMPARED, reach: ERRORS_COMPARED };
  const alike = [];
  for (const outcome of OUTCOMES) {
    const { rows } = await findRequests(q, { outcome }, scan);
    alike.push(...rows.filter(({ error }) => error && wanted && lettersOf(error.message).startsWith(wanted)));
  }
  return alike
    .sort((a, b) => b.at - a.at)
    .slice(0, MAX_MATCHES)
    .map(({ id, at, method, target, status, customerId }) => ({
      type: "request",
      id,
      label: `${method} ${target}`,
      detail: `${status} ${when(at)}`,
      customerId,
    }));
}

interface Purged {
  id?: string;
  key?: string | null;
  keys?: Purged[];
}

/** A purged idempotency key is left only in the audit log, which leads to its operation's request. */
export async function purgesOfKey(q: Queries, key: string, now: number): Promise<Hit[]> {
  const hits: Hit[] = [];
  for (const action of ["idempotency_key.purge", "idempotency_key.bulk_purge"]) {
    for (const entry of await auditMentioning(q, action, key)) {
      const purged = (entry.after as Purged).keys ?? [{ ...(entry.before as Purged), id: entry.target }];
      const id = purged.find((one) => one.key === key)?.id;
      if (id) hits.push(...(await lookUpId(q, id, now)), auditHit(entry));
    }
  }
  return hits;
}

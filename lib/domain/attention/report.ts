import type { Queries } from "../../../db/session.ts";
import type { Row } from "../../../db/tables/index.ts";
import { derivedId, newId } from "../../base/util/ids.ts";
import { iso } from "../../base/util/time.ts";
import type { AttentionType, EventType } from "./types.ts";

/** Findings with the same `type`, `api` and `subject` are one item. The other fields are its latest example. */
export interface Finding<Type extends AttentionType = AttentionType> {
  type: Type;
  /** Left out if it concerns the whole gateway. */
  api?: string | null;
  /** A name from the config, such as a route or a backend. Never a key, a customer or a caller's text. */
  subject?: string | null;
  /** A sentence. If it quotes a customer's call, give `customerId` too, so that erasure finds it. */
  detail?: string | null;
  customerId?: string | null;
  requestId?: string | null;
}

export type Report = Row<"attentionReports">;

const MAX_SUBJECT = 200;
const MAX_DETAIL = 1000;

export const toReport = (finding: Finding, now: number, count = 1): Report => ({
  id: newId("att", now),
  type: finding.type,
  api: finding.api ?? "",
  subject: finding.subject?.slice(0, MAX_SUBJECT) ?? "",
  count,
  detail: finding.detail?.slice(0, MAX_DETAIL) ?? null,
  customerId: finding.customerId ?? null,
  requestId: finding.requestId ?? null,
  lastAt: now,
});

export const groupOf = ({ type, api, subject }: Pick<Report, "type" | "api" | "subject">) =>
  `${type}\n${api}\n${subject}`;

/** Reports an event from inside a command. It commits with the command, and takes no lock. */
export function reportAttention(q: Queries, finding: Finding<EventType>, now: number): void {
  q.attentionReports.insert({ ...toReport(finding, now), id: derivedId("att", now, JSON.stringify(finding)) });
}

export interface Alert {
  type: string;
  /** What Slack shows. */
  text: string;
  data: Record<string, unknown>;
  /** The customer whom it names, so that erasure finds it. */
  customerId?: string | null;
  /** Alerts of one series arrive in the order of their times. */
  series?: string;
}

/** Slack reads these three as markup, by which a customer's name could mention a whole channel. */
const escapeForSlack = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/** Queues an alert for the config's `alerts`, from inside a command. It commits with the command, and takes no lock. */
export function queueAlert(q: Queries, { type, text, data, customerId = null, series }: Alert, now: number): void {
  const body = JSON.stringify({ type, timestamp: iso(now), text: escapeForSlack(text), data });
  const id = derivedId("alr", now, body);
  q.alerts.insert({ id, series: series ?? id, customerId, body, createdAt: now, failures: 0, error: null, runAt: 0 });
}

"use client";

import Link from "next/link";
import { useOps } from "@/components/ops";
import { Callout, formatCount, pagePath, plural, useMoney } from "@/components/ui";
import type { OfCustomer } from "./types";

const NEAR = 0.8;
const isNear = (used: number, limit: number | null) => used > 0 && limit !== null && used >= NEAR * limit;
const share = (used: number, limit: number | null) => `${formatCount(used)} of ${formatCount(limit ?? 0)}`;

/** What is going wrong for this customer, or soon will. */
export function Concerns({ customer }: OfCustomer) {
  const { id, api, quotas, spent, reserved, spend_limit, balance, low_balance } = customer;
  const pools = useOps("GET /usage", { customer: id, limit: 200 }).data?.data ?? [];
  const held = useOps("GET /idempotency-keys", { customer: id, state: "held" }).data;
  const recent = { customer: id, since: "24h" };
  const jobs = useOps("GET /jobs/counts", recent).data;
  const deliveries = useOps("GET /webhook-deliveries/counts", recent).data;
  const money = useMoney();
  const concerns: { text: string; href?: string }[] = [];

  if (low_balance !== null && balance < low_balance) {
    concerns.push({ text: `The balance is low: under ${money(low_balance, api)}.` });
  }
  if (spend_limit !== null && isNear(spent + reserved, spend_limit)) {
    const state = spent + reserved >= spend_limit ? "reached" : "nearly reached";
    concerns.push({
      text: `The spend limit is ${state}: ${money(spent + reserved, api)} of ${money(spend_limit, api)}.`,
    });
  }
  for (const [name, { active, reserved, limit }] of Object.entries(quotas)) {
    const used = active + reserved;
    const state = used >= limit ? "used up" : "nearly used up";
    if (isNear(used, limit)) concerns.push({ text: `The ${name} quota is ${state}: ${share(used, limit)}.` });
  }
  for (const { pool, used, limit, window_refusals, burst_refusals } of pools) {
    const refused = window_refusals + burst_refusals;
    const href = pagePath("rate-limits", { customer: id, pool });
    if (refused > 0)
      concerns.push({ text: `The ${pool} pool refused ${plural(refused, "call")} in the last few minutes.`, href });
    else if (isNear(used, limit)) concerns.push({ text: `The ${pool} pool is at ${share(used, limit)}.`, href });
  }
  if (held?.data.length) {
    const count = `${held.has_more ? "At least " : ""}${plural(held.data.length, "idempotency key is", "idempotency keys are")}`;
    concerns.push({ text: `${count} held.`, href: pagePath("idempotency-keys", { customer: id, state: "held" }) });
  }
  // The calls that began these succeeded, so the customer's failed calls do not show them.
  for (const [page, failed, one, many] of [
    ["jobs", jobs?.failed, "job", "jobs"],
    ["webhooks", deliveries?.failed, "webhook delivery", "webhook deliveries"],
  ] as const) {
    const href = pagePath(page, { ...recent, status: "failed" });
    if (failed) concerns.push({ text: `${plural(failed, one, many)} of the last 24 hours failed.`, href });
  }

  if (concerns.length === 0) return null;
  return (
    <Callout tone="warn">
      <ul aria-label="Near a limit, held or failed" className="grid gap-0.5">
        {concerns.map(({ text, href }, i) => (
          <li key={i}>
            {href ? (
              <Link href={href} prefetch={false} className="underline underline-offset-2">
                {text}
              </Link>
            ) : (
              text
            )}
          </li>
        ))}
      </ul>
    </Callout>
  );
}

import { ChevronRight, CircleCheck } from "lucide-react";
import Link from "next/link";
import type { OpsOutput } from "@/components/ops";
import { Dot, Empty, pagePath, plural, type Tone } from "@/components/ui";

type Found = OpsOutput<"GET /attention">;

interface Concern {
  count: number;
  noun: [one: string, many: string];
  why: string;
  tone: Tone;
  href: string;
}

const concernsOf = ({ failures_since: since, ...found }: Found, api?: string): Concern[] => [
  {
    count: found.held_keys,
    noun: ["held idempotency key", "held idempotency keys"],
    why: "The work may or may not have run. Retries are refused until you resolve it.",
    tone: "unsure",
    href: pagePath("idempotency-keys", { api, state: "held" }),
  },
  {
    count: found.failed_jobs,
    noun: ["failed job", "failed jobs"],
    why: "In the last 24 hours. Nothing was charged.",
    tone: "bad",
    href: pagePath("jobs", { api, status: "failed", since }),
  },
  {
    count: found.limited_customers,
    noun: ["customer at a rate limit", "customers at a rate limit"],
    why: "Calls were refused in the last few minutes.",
    tone: "warn",
    href: pagePath("rate-limits", { api, refused: true }),
  },
  {
    count: found.failed_deliveries,
    noun: ["failed webhook delivery", "failed webhook deliveries"],
    why: "In the last 24 hours, with no attempts left.",
    tone: "bad",
    href: pagePath("webhooks", { api, status: "failed", since }),
  },
  {
    count: found.retrying_deliveries,
    noun: ["webhook delivery is failing", "webhook deliveries are failing"],
    why: "Oncegate will try the receiver again.",
    tone: "warn",
    href: pagePath("webhooks", { api, status: "pending", since }),
  },
];

export function Attention({ found, api }: { found: Found; api?: string }) {
  const concerns = concernsOf(found, api).filter(({ count }) => count > 0);
  if (concerns.length === 0) {
    return (
      <Empty icon={CircleCheck} title="Nothing needs you">
        No key is held, no job or webhook is failing, and nobody is at a rate limit.
      </Empty>
    );
  }
  return (
    <ul className="divide-y">
      {concerns.map(({ count, noun, why, tone, href }) => (
        <li key={noun[0]}>
          <Link
            href={href}
            prefetch={false}
            className="flex items-center gap-3 px-4 py-2.5 -outline-offset-2 hover:bg-sunken"
          >
            <Dot tone={tone} className="mt-1.5 self-start" />
            <span className="flex-1">
              <span className="block font-medium">
                {count >= found.max_count && "At least "}
                {plural(count, ...noun)}
              </span>
              <span className="block text-muted text-xs">{why}</span>
            </span>
            <ChevronRight className="size-4 shrink-0 text-muted" />
          </Link>
        </li>
      ))}
    </ul>
  );
}

import { ChevronRight, CircleCheck } from "lucide-react";
import Link from "next/link";
import { type OpsOutput, RoleGate, useApis, useOpsMutation } from "@/components/ops";
import { Button, Dot, Empty, pagePath, pathOfId, Time } from "@/components/ui";

type Found = OpsOutput<"GET /attention">;
type Item = Found["items"][number];

/** Where to look next: the rows that the item counts, its latest example, or the state of the nodes and backends. */
function pathOf({ type, request_id, customer_id, ...item }: Item, since: string) {
  const api = item.api ?? undefined;
  const lists: Record<string, string> = {
    "keys.held": pagePath("idempotency-keys", { api, state: "held" }),
    "jobs.failed": pagePath("jobs", { api, status: "failed", since }),
    "customers.limited": pagePath("rate-limits", { api, refused: true }),
    "deliveries.failed": pagePath("webhooks", { api, status: "failed", since }),
    "deliveries.retrying": pagePath("webhooks", { api, status: "pending", since }),
  };
  const example = request_id ?? customer_id;
  return lists[type] ?? (example ? pathOfId(example) : undefined) ?? pagePath("system");
}

export function Attention({ found }: { found: Found }) {
  if (found.items.length === 0) {
    return (
      <Empty icon={CircleCheck} title="Nothing needs you">
        No key is held, no backend, job or webhook is failing, and nobody is at a rate limit.
      </Empty>
    );
  }
  return (
    <ul className="max-h-96 divide-y overflow-y-auto">
      {found.items.map((item) => (
        <Row key={item.id} item={item} found={found} />
      ))}
    </ul>
  );
}

function Row({ item, found }: { item: Item; found: Found }) {
  const { id, api, title, advice, detail, dismissible, count } = item;
  const dismiss = useOpsMutation("POST /attention/:id/dismiss", { success: "Dismissed until it happens again" });
  const severalApis = useApis().length > 1;
  return (
    <li className="relative flex items-center gap-3 px-4 py-2.5 hover:bg-sunken">
      <Dot tone={item.severity === "error" ? "bad" : "warn"} className="mt-1.5 self-start" />
      <Link
        href={pathOf(item, found.failures_since)}
        prefetch={false}
        className="wrap-anywhere min-w-0 flex-1 after:absolute after:inset-0"
      >
        <span className="block font-medium">
          {!dismissible && count >= found.max_count && "At least "}
          {title}
        </span>
        <span className="block text-muted text-xs">{advice}</span>
        {detail && <span className="line-clamp-3 whitespace-pre-line text-xs">{detail}</span>}
        <span className="block text-muted text-xs">
          {severalApis && api && `${api} · `}
          {dismissible ? "Last" : "Began"} <Time at={dismissible ? item.last_at : item.first_at} />
        </span>
      </Link>
      {dismissible && (
        <RoleGate least="operator">
          <Button
            size="sm"
            className="relative"
            aria-label={`Dismiss: ${title}`}
            onClick={() => dismiss.mutate({ id })}
          >
            Dismiss
          </Button>
        </RoleGate>
      )}
      <ChevronRight className="size-4 shrink-0 text-muted" />
    </li>
  );
}

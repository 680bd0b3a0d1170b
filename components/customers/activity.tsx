"use client";

import { useRouter } from "next/navigation";
import { useQueryState } from "nuqs";
import { type OpsOutput, useOps } from "@/components/ops";
import { Card, formatCount, Loaded, pagePath, Segmented, Time, useMoney } from "@/components/ui";
import { stepRange, TimeChart } from "@/components/ui/chart";
import type { OfCustomer } from "./types";

type Found = OpsOutput<"GET /customers/:id/activity">;
type Point = Found["points"][number];

const PERIODS = [
  { value: "24h", label: "24 hours" },
  { value: "7d", label: "7 days" },
  { value: "30d", label: "30 days" },
];

const KINDS = [
  { name: "succeeded", label: "Succeeded", tone: "good", status: "2xx,3xx" },
  { name: "refused", label: "Refused", tone: "warn", status: "4xx" },
  { name: "failed", label: "Failed", tone: "bad", status: "5xx" },
] as const;

export function Activity({ customer }: OfCustomer) {
  const [since, setSince] = useQueryState("period", { defaultValue: "7d" });
  const query = useOps("GET /customers/:id/activity", { id: customer.id, since });
  const periods = <Segmented label="Period" options={PERIODS} value={since} onChange={(period) => setSince(period)} />;
  return (
    <Card title="Calls and spending" actions={periods}>
      <Loaded query={query}>
        {(found) => <Charts customer={customer} found={found} since={found.shortened_to ?? since} />}
      </Loaded>
    </Card>
  );
}

function Charts({ customer: { id, api }, found, since }: OfCustomer & { found: Found; since: string }) {
  const router = useRouter();
  const money = useMoney();
  if (KINDS.every(({ name }) => found[name] === 0) && found.spent === 0) {
    return <p className="text-muted">This customer made no call in this period.</p>;
  }
  const requests = (filters: object) => pagePath("requests", { customer: id, since, ...filters });
  const calls = KINDS.map(({ name, label, tone, status }) => ({
    label,
    tone,
    value: (point: Point) => point[name],
    total: formatCount(found[name]),
    href: requests({ status }),
  }));
  const spent = {
    label: "Charged, less refunds",
    tone: "info",
    value: (point: Point) => point.spent,
    total: money(found.spent, api),
  } as const;
  const onPick = ({ at }: Point) => router.push(requests(stepRange(at, found.step_seconds)));
  const shared = { points: found.points, onPick, height: 150 };
  return (
    <>
      <div className="grid grid-cols-1 gap-x-6 gap-y-4 md:grid-cols-2">
        <TimeChart label="Calls over time" series={calls} {...shared} />
        <TimeChart label="Spending over time" series={[spent]} format={(amount) => money(amount, api)} {...shared} />
      </div>
      {found.shortened_to && (
        <p className="text-muted text-xs">
          There are too many calls to count them all here, so this starts at <Time at={found.shortened_to} />.
        </p>
      )}
    </>
  );
}

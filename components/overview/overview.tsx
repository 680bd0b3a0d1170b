"use client";

import { Activity } from "lucide-react";
import { useOps } from "@/components/ops";
import { Card, Empty, FilterBar, Loaded, Page, useFilters } from "@/components/ui";
import { Attention } from "./attention";
import { FirstSteps } from "./first-steps";
import { BusiestRoutes } from "./routes";
import { Figures, LatencyChart, OutcomeChart } from "./traffic";

const REFRESH_MS = 10_000;

export function Overview() {
  const filters = useFilters(["api", "since", "until"], { since: "1h" });
  const attention = useOps(
    "GET /attention",
    { api: filters.values.api },
    { refreshMs: REFRESH_MS, keepPrevious: true },
  );
  // A longer range is dearer to read, and changes less from one look to the next.
  const refreshMs = ["15m", "1h"].includes(filters.values.since ?? "") ? REFRESH_MS : 6 * REFRESH_MS;
  const traffic = useOps("GET /traffic", filters.values, { refreshMs, keepPrevious: true });

  return (
    <Page title="Overview" actions={<FilterBar filters={filters} fields={["api", "since"]} />}>
      {attention.data && <FirstSteps taken={attention.data.first_steps} />}
      <Loaded query={traffic}>
        {(data) => {
          const shown = { traffic: data, scope: filters.values };
          const needs = (
            <Card title="Needs attention" flush>
              <Loaded query={attention}>{(found) => <Attention found={found} />}</Loaded>
            </Card>
          );
          if (data.calls === 0) {
            return (
              <div className="grid grid-cols-1 gap-4 xl:grid-cols-3">
                <Card title="Calls by outcome" flush className="xl:col-span-2">
                  <Empty icon={Activity} title="No calls in this period">
                    Calls show here within seconds. To see earlier ones, choose a longer one.
                  </Empty>
                </Card>
                {needs}
              </div>
            );
          }
          return (
            <>
              <Figures {...shown} />
              <div className="grid grid-cols-1 gap-4 xl:grid-cols-3">
                <OutcomeChart {...shown} className="xl:col-span-2" />
                {needs}
                <BusiestRoutes {...shown} className="xl:col-span-2" />
                <LatencyChart {...shown} className="self-start" />
              </div>
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}

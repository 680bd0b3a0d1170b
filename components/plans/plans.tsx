"use client";

import Link from "next/link";
import { type OpsItem, useApis, useCan, useOps } from "@/components/ops";
import {
  Card,
  type Column,
  DataTable,
  FilterBar,
  formatCount,
  humanize,
  Loaded,
  Page,
  pagePath,
  useFilters,
  useMoney,
} from "@/components/ui";
import { LimitCell } from "./limit-cell";

export type Plan = OpsItem<"GET /plans">;

export function Plans() {
  const filters = useFilters(["api"]);
  const query = useOps("GET /plans", { ...filters.values, limit: 200 }, { keepPrevious: true });
  const apis = useApis();
  const how = useCan("operator") ? "Select a limit to change it. An edit" : "An operator's edit";
  return (
    <Page title="Plans" description={`The config supplies plans and their limits. ${how} wins until it is reset.`}>
      {apis.length > 1 && <FilterBar filters={filters} fields={["api"]} />}
      <Loaded query={query}>
        {({ data }) =>
          [...new Set(data.map(({ api }) => api))].map((api) => {
            const plans = data.filter((plan) => plan.api === api);
            return (
              <Card key={api} title={api} flush>
                <DataTable
                  label={`Plans of ${api}`}
                  columns={columnsOf(plans)}
                  rows={plans}
                  rowId={({ name }) => name}
                />
              </Card>
            );
          })
        }
      </Loaded>
    </Page>
  );
}

function PlanName({ plan }: { plan: Plan }) {
  const { api, name, billing, grant, allowance, spend_limit, concurrency } = plan;
  const money = useMoney();
  const terms = [
    humanize(billing),
    grant > 0 && `starts with ${money(grant, api)}`,
    allowance > 0 && `${money(allowance, api)} included a month`,
    spend_limit !== null && `spends at most ${money(spend_limit, api)}`,
    concurrency !== null && `${concurrency} running at once`,
  ];
  return (
    <>
      <span className="block font-medium">{name}</span>
      <span className="block whitespace-normal text-muted text-xs">{terms.filter(Boolean).join(", ")}</span>
    </>
  );
}

function columnsOf(plans: Plan[]): Column<Plan>[] {
  const limits = (kind: "pool" | "quota") =>
    [...new Set(plans.flatMap((plan) => Object.keys(plan[`${kind}s`])))].map((name) => ({
      header: `${humanize(name)} ${kind}`,
      className: kind === "pool" ? "md:w-48" : "md:w-36",
      cell: (plan: Plan) => <LimitCell {...{ plan, kind, name }} />,
    }));
  return [
    {
      header: "Plan",
      className: "max-md:col-span-2 md:w-56",
      cell: (plan) => <PlanName plan={plan} />,
    },
    ...limits("pool"),
    ...limits("quota"),
    {
      header: "Customers",
      align: "right",
      cell: ({ api, name, customers }) => (
        <Link href={pagePath("customers", { api, plan: name })} prefetch={false} className="link">
          {formatCount(customers)}
        </Link>
      ),
    },
  ];
}

"use client";

import type { ReactNode } from "react";
import { useOps } from "@/components/ops";
import { MeteredUsage } from "./metered-usage";

/** Nothing until there is usage to show, since most APIs have no meter. */
export function UsageOfMonth({
  actions,
  ...args
}: {
  api: string;
  month?: string;
  customer?: string;
  actions?: ReactNode;
}) {
  const { data } = useOps("GET /metered-usage", args);
  return data?.totals.length ? (
    <MeteredUsage report={data} api={data.api} month={data.month} actions={actions} />
  ) : null;
}

"use client";

import { type ComponentType, createContext, useContext } from "react";
import type { formatAmount } from "@/lib/base/util/amounts";

/** What these parts need to know of the site that shows them: the dashboard, or a customer's portal. */
export interface Site {
  apis: { name: string; unit: Parameters<typeof formatAmount>[1]; routes?: { route: string }[] }[];
  /** In the portal the reader is the customer, and is spoken to as such. */
  reader?: "customer";
  /** Where an ID leads, if anywhere. */
  pathOfId(id: string): string | undefined;
  /** For a filter by customer, on a site that has more than one. */
  customers?: {
    Name: ComponentType<{ id: string }>;
    Picker: ComponentType<{ api?: string; onPick(id: string): void }>;
  };
}

export const SiteContext = createContext<Site>({ apis: [], pathOfId: () => undefined });

export const useSite = () => useContext(SiteContext);

"use client";

import { createContext, use } from "react";
import { createClient } from "@/components/calls/client";
import { readHooks } from "@/components/calls/reads";
import { writeHook } from "@/components/calls/writes";
import { queryString } from "@/components/ui";
import type { PortalCalls } from "@/lib/portal/table";

export type Output<Name extends keyof PortalCalls> = PortalCalls[Name]["output"];
export type Item<Name extends keyof PortalCalls> = PortalCalls[Name]["item"];
export type Visit = NonNullable<Output<"GET /session">["signed_in"]>;

/** `/portal/<api>`. It is asked for only in the browser, since no page shows anything before its session is read. */
const root = () => location.pathname.split("/", 3).join("/");

/** `portalPage("requests", { outcome: "conflict" })` */
export const portalPage = (page: string, filters?: Parameters<typeof queryString>[0]) =>
  `${root()}${page && `/${page}`}${queryString(filters)}`;

const client = createClient<PortalCalls>({
  path: () => `${root()}/api`,
  unreachable: "The portal cannot be reached. Check your connection.",
});

export const { call, downloadCsv } = client;
export const { useRead, useList } = readHooks<PortalCalls>(client);
export const useWrite = writeHook<PortalCalls>(client);

export const useSession = () => useRead("GET /session");

export const VisitContext = createContext<Visit | null>(null);

/** Who is signed in, and what their API has. */
export function useVisit(): Visit {
  const visit = use(VisitContext);
  if (!visit) throw new Error("This page belongs inside the portal's Shell");
  return visit;
}

/** The account's newest API keys, as options: each ID with the name that its owner knows it by. */
export function useApiKeyNames() {
  const { data } = useRead("GET /api-keys", { limit: 200 }, { enabled: useVisit().features.api_keys, staleMs: 60_000 });
  return data?.data.map(({ id, name, hint }) => ({ value: id, label: `${name ?? ""} ••••${hint}`.trim() })) ?? [];
}

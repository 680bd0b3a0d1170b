"use client";

import type { OpsItem } from "@/lib/ops/types";
import { useOps } from "./hooks";

export type ApiInfo = OpsItem<"GET /apis">;

export const useApisQuery = (enabled = true) => useOps("GET /apis", undefined, { enabled, staleMs: 60_000 });

/** The APIs of the config. The shell has loaded them before it shows a page. */
export const useApis = (): ApiInfo[] => useApisQuery().data?.data ?? [];

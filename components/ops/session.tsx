"use client";

import type { ReactNode } from "react";
import { ROLES, type Role } from "@/lib/ops/vocabulary";
import { useOps } from "./hooks";

export const useSession = () => useOps("GET /session", undefined, { staleMs: 5000 });

export const useActor = () => useSession().data?.actor ?? null;

/** Whether the user has this role or a higher one. It only decides what is shown: the server enforces roles. */
export function useCan(least: Role): boolean {
  const actor = useActor();
  return !!actor && ROLES.indexOf(actor.role) >= ROLES.indexOf(least);
}

/** `<RoleGate least="operator">…</RoleGate>` */
export function RoleGate({ least, fallback, children }: { least: Role; fallback?: ReactNode; children: ReactNode }) {
  return useCan(least) ? children : fallback;
}

"use client";

import { createContext, type ReactNode, use } from "react";
import { ROLES, type Role } from "@/lib/ops/vocabulary";
import { useOps } from "./hooks";

export const useSession = () => useOps("GET /session", undefined, { staleMs: 5000 });

export const useActor = () => useSession().data?.actor ?? null;

/** Inside `<ReadOnly value>`, everyone is shown only what a viewer is. */
export const ReadOnly = createContext(false);

/** Whether the user has this role or a higher one. It only decides what is shown: the server enforces roles. */
export function useCan(least: Role): boolean {
  const actor = useActor();
  const readOnly = use(ReadOnly);
  return !!actor && ROLES.indexOf(readOnly ? "viewer" : actor.role) >= ROLES.indexOf(least);
}

/** `<RoleGate least="operator">…</RoleGate>` */
export function RoleGate({ least, fallback, children }: { least: Role; fallback?: ReactNode; children: ReactNode }) {
  return useCan(least) ? children : fallback;
}

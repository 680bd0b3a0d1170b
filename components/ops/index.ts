/** The dashboard's only source of data: the ops API, typed from its table of calls. */
export { CallError, newIdempotencyKey } from "@/components/calls/client";
export type { OpsInput, OpsItem, OpsOutput } from "@/lib/ops/types";
export * from "./apis";
export * from "./customer";
export * from "./hooks";
export * from "./session";

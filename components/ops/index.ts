/** The dashboard's only source of data: the ops API, typed from its table of calls. */
export type { OpsInput, OpsItem, OpsOutput } from "@/lib/ops/types";
export * from "./apis";
export * from "./client";
export * from "./hooks";
export * from "./session";

/**
 * To add an ops call:
 * 1. Declare it with `defineCall` in `calls/<area>.ts`, and list the area in `table.ts`. See `calls/customers.ts`.
 * 2. A read asks `runtime.store.report`. A list takes `listInput`, gives `pageOf`, and uses `paginate`.
 *    If it shows the request log or its rollups, it first awaits `catchUpLog`.
 * 3. A write is a function in `changes/<area>.ts`, listed in `changes/index.ts`, which the handler runs with `commit`.
 * Routing, the role check, validation, the idempotency key, the audit row, OpenAPI and the dashboard's types follow.
 */
import type { Role } from "../../db/vocabulary.ts";
import type { Incoming } from "../base/http/message.ts";
import type { Actor } from "../domain/operators/changes/change.ts";
import { type BaseContext, type CallName, callsFor, type DeclaredCall } from "./declare.ts";

/** What an ops call's handler gets besides the `BaseContext`. */
export interface OpsContext<Who = Actor> {
  actor: Who;
  /** An API's OpenAPI document. It is handed in, because the reference is itself made from these calls. */
  openApi(api: string, incoming: Incoming): Promise<Record<string, unknown> | undefined>;
}

export type CallContext<Name = CallName, Input = unknown, Who = Actor> = BaseContext<Name, Input> & OpsContext<Who>;
export type AnyContext = CallContext<CallName, unknown, Actor | null>;
export type OpsCall = DeclaredCall<Role | "anyone">;

export const defineCall = callsFor<Record<Role, OpsContext> & { anyone: OpsContext<Actor | null> }>();
